// Hands the winners to an application, as JSON or as a C++ header.
#pragma once

#include "analysis/axes.hpp"
#include "analysis/best.hpp"
#include "system/files.hpp"

namespace warpsweep {

// The file's ending chooses its form. Throws InputError for another ending, or for a file that is there
// already and is no export.
void export_winners(const fs::path& path, const Rows& rows, std::span<const Contest> contests,
                    const Axes& axes);

}  // namespace warpsweep
