// The folder of finished builds, which many processes can share. A build appears there whole, by a rename,
// under the hash of all that made it.
#pragma once

#include "catalog/compile_task.hpp"

namespace warpsweep {

fs::path cache_folder();  // Throws MachineError if there is none.
// Where the task's product is, or will be.
fs::path cached_path(const CompileTask& task);

// Whether the entry is there and whole. A crash, or an interrupted copy of the folder, may have cut it short.
bool is_cached(const fs::path& path);
void publish(const fs::path& path, std::string_view contents);

}  // namespace warpsweep
