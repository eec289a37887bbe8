// What `diff` asks of git. Nothing here changes a repository's working tree, its index or its references.
#pragma once

#include <optional>

#include "system/files.hpp"

namespace warpsweep {

// The top of the checkout that holds a folder, if there is one.
std::optional<fs::path> top_of_checkout(const fs::path& folder);

// A folder in the cache with the files of a revision, and those of its submodules that are checked out. It
// also has links to what only the working tree has, such as generated headers. Throws InputError.
fs::path tree_of_revision(const fs::path& top, const std::string& revision);

}  // namespace warpsweep
