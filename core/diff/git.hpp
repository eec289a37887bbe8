// What `diff` asks of git. Nothing here changes a repository's working tree, its index or its references.
#pragma once

#include <optional>
#include <vector>

#include "system/files.hpp"

namespace warpsweep {

// The top of the checkout that holds a folder, if there is one.
std::optional<fs::path> top_of_checkout(const fs::path& folder);

bool is_revision(const fs::path& top, const std::string& name);
// Those of the files that lie in the checkout, and that it does not ignore.
std::vector<fs::path> not_ignored(const fs::path& top, const std::vector<fs::path>& files);

// A folder in the cache with the files of a revision, and those of its submodules that are checked out. It
// also has links to the untracked files, such as generated headers. Throws InputError.
fs::path tree_of_revision(const fs::path& top, const std::string& revision);

}  // namespace warpsweep
