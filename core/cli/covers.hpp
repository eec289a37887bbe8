// What `best` prints about covers.
#pragma once

#include "cli/answers.hpp"
#include "cover/cover.hpp"

namespace warpsweep {

// A line for each problem, with the configuration that serves it.
std::vector<Listed> list_covers(std::span<const Cover> covers);
// Prints each configuration, and what the cover loses. Those that are chosen are at most `count`.
void summarise_cover(const Cover& cover, std::size_t count, const Rows& rows, const Axes& axes,
                     const Notice& line);
// Says which rows are missing, and which configurations cannot be trusted yet.
void warn_of_covers(std::span<const Cover> covers, std::size_t count, const Axes& axes);
// Says what an application will not get from an export of these covers.
void warn_of_export(std::span<const Cover> covers, const Axes& axes);

}  // namespace warpsweep
