// Tells whether files are still as they were.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <set>

#include "system/files.hpp"

namespace warpsweep {

// The time of a file's last change in seconds and nanoseconds, its inode and its size. Any write changes it,
// even one that restores the old contents.
using FileVersion = std::array<std::int64_t, 4>;

// Hashes each file once, and can tell later whether that hash still describes the file. Threads may share it.
class HashedFiles {
 public:
  using Hasher = std::string (*)(const fs::path&);

  explicit HashedFiles(Hasher hasher = hash_file) : hasher_(hasher) {}

  std::string hash(const fs::path& path);
  // Throws MachineError if the file's contents have changed since it was hashed. Returns true if it has been
  // written since the last call, in which case a reader may have seen other contents in between.
  bool require_unchanged(const fs::path& path);
  bool require_all_unchanged(const auto& paths) {
    return std::ranges::count_if(paths, [this](const fs::path& path) { return require_unchanged(path); }) !=
           0;
  }

 private:
  struct Entry {
    FileVersion version;
    std::string hash;
  };

  Entry& entry_of(const fs::path& path);

  Hasher hasher_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

// Notices that a file was written while another program read it.
class WriteWatch {
 public:
  // A file that is not among the `known` ones is judged by the clock, which a file server may not share.
  explicit WriteWatch(const std::set<fs::path>& known);

  bool saw_write(const std::set<fs::path>& files) const;

 private:
  FileVersion start_{};
  std::map<fs::path, FileVersion> versions_;
};

}  // namespace warpsweep
