// What identifies a shared library, and which others come with it.
#pragma once

#include <set>
#include <vector>

#include "system/files.hpp"

namespace warpsweep {

// The `build` hash of a shared library: of its code, its data and what it imports. Local symbols, debug
// information and search paths are left out, since they differ between two builds of one source, and change
// on installing.
std::string hash_library(const fs::path& path);

// The shared libraries that the loader brings in with this one, other than the runtimes of C and C++.
std::vector<fs::path> loaded_libraries(const fs::path& library);
// A program or a library, with the libraries that it finds through $ORIGIN.
std::set<fs::path> with_libraries_beside(const fs::path& file);
// Whether a folder is that of the system's libraries or of the toolkit's, and not one of the user's.
bool holds_system_libraries(const fs::path& folder);

}  // namespace warpsweep
