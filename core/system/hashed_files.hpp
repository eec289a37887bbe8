#pragma once

#include <array>
#include <map>

#include "system/files.hpp"

namespace warpsweep {

// Hashes each file once, and can tell later whether that hash still describes the file.
class HashedFiles {
 public:
  using Hasher = std::string (*)(const fs::path&);

  explicit HashedFiles(Hasher hasher = hash_file) : hasher_(hasher) {}

  const std::string& hash(const fs::path& path);
  // Throws MachineError if the file's contents have changed since it was hashed.
  void require_unchanged(const fs::path& path);

 private:
  struct Entry {
    std::array<std::int64_t, 4> version;  // The inode, the size, and the time of the last change.
    std::string hash;
  };

  Hasher hasher_;
  std::map<std::string, Entry> entries_;
};

}  // namespace warpsweep
