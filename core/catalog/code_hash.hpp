#pragma once

#include <string>

#include "system/files.hpp"

namespace warpsweep {

// The `build` hash of a shared library: of its code, its data and what it imports. Local symbols, debug
// information and search paths are left out, since they differ between two builds of one source, and change
// on installing.
std::string hash_library(const fs::path& path);

}  // namespace warpsweep
