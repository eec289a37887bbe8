#include "system/hashed_files.hpp"

#include <sys/stat.h>

#include "model/error.hpp"

namespace warpsweep {
namespace {

std::array<std::int64_t, 4> version_of(const fs::path& path) {
  struct stat facts{};
  stat(path.c_str(), &facts);
  return {static_cast<std::int64_t>(facts.st_ino), facts.st_size, facts.st_ctim.tv_sec,
          facts.st_ctim.tv_nsec};
}

}  // namespace

const std::string& HashedFiles::hash(const fs::path& path) {
  auto known = entries_.find(path);
  if (known == entries_.end()) known = entries_.emplace(path, Entry{version_of(path), hasher_(path)}).first;
  return known->second.hash;
}

void HashedFiles::require_unchanged(const fs::path& path) {
  const std::string& before = hash(path);
  const auto version = version_of(path);
  if (std::exchange(entries_[path].version, version) == version) return;
  try {
    if (hasher_(path) == before) return;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a file that cannot be read has changed too.
  }
  throw MachineError(
      "{} changed during the run; finished rows are kept, and running again measures what is now out of date",
      path.string());
}

}  // namespace warpsweep
