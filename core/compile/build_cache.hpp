// The folder of finished builds, which many processes can share. A build appears there whole, by a rename,
// under the hash of all that made it.
//
// Only the compiler knows which headers a build reads, and only afterwards. So a build is found in two steps.
// The task's key leads to the list of the headers that the compiler last read beyond the scanned sources, and
// their present contents complete the build's name.
#pragma once

#include "compile/compile_task.hpp"
#include "system/hashed_files.hpp"

namespace warpsweep {

fs::path cache_folder();  // Throws MachineError if there is none.
// A name in the cache for all that is known of a task before it is compiled.
fs::path key_of(const CompileTask& task);
void publish(const fs::path& path, std::string_view contents);

// The headers that a compiler has read and that the scan of the sources has missed, with the hash of each.
struct FurtherHeaders {
  std::map<fs::path, std::string> hashes;
  std::string listing;     // Their paths, as the cache stores them.
  std::string hash;        // Covers their paths and contents.
  bool has_users = false;  // Some are neither the toolkit's nor the system's.
};

// Threads may share it. The lists that it returns last as long as it does.
class BuildCache {
 public:
  // Throws MachineError if a header has changed since this process first saw it.
  const FurtherHeaders& further_headers(const CompileTask& task, const std::set<fs::path>& read);
  // What an earlier build of the task has read. Null if there was none, or if one of the headers is gone.
  const FurtherHeaders* last_read(const CompileTask& task);

  // Where the product is, or will be.
  static fs::path product(const CompileTask& task, const FurtherHeaders& headers);
  // Whether it is there and whole. A crash, or an interrupted copy of the folder, may have cut it short.
  static bool has(const CompileTask& task, const FurtherHeaders& headers);
  static void add(const CompileTask& task, const FurtherHeaders& headers, std::string_view contents);

 private:
  const FurtherHeaders& listed(const std::string& listing, const Toolchain& toolchain);

  HashedFiles files_;
  std::mutex mutex_;
  std::map<std::string, FurtherHeaders> lists_;  // By listing. Most builds of a source share one.
};

}  // namespace warpsweep
