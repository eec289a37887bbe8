#include "system/hashed_files.hpp"

#include <sys/stat.h>

#include <ctime>

namespace warpsweep {
namespace {

// A file that is missing counts as written at the end of time.
FileVersion version_of(const fs::path& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) return {INT64_MAX};
  return {facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec, static_cast<std::int64_t>(facts.st_ino),
          facts.st_size};
}

}  // namespace

HashedFiles::Entry& HashedFiles::entry_of(const fs::path& path) {
  auto known = entries_.find(path);
  if (known == entries_.end()) known = entries_.emplace(path, Entry{version_of(path), hasher_(path)}).first;
  return known->second;
}

std::string HashedFiles::hash(const fs::path& path) {
  const std::scoped_lock lock(mutex_);
  return entry_of(path).hash;
}

bool HashedFiles::require_unchanged(const fs::path& path) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entry_of(path);
  const FileVersion version = version_of(path);
  if (entry.version == version) return false;
  try {
    if (hasher_(path) == entry.hash) {
      entry.version = version;
      return true;
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a file that cannot be read has changed too.
  }
  throw MachineError(
      "{} changed during the run; finished rows are kept, and running again measures what is now out of date",
      path.string());
}

WriteWatch::WriteWatch(const std::set<fs::path>& known) {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);  // Files are stamped by this clock.
  start_ = {now.tv_sec, now.tv_nsec};
  for (const fs::path& file : known) versions_[file] = version_of(file);
}

bool WriteWatch::saw_write(const std::set<fs::path>& files) const {
  return std::ranges::any_of(files, [this](const fs::path& file) {
    const auto known = versions_.find(file);
    return known != versions_.end() ? version_of(file) != known->second : version_of(file) >= start_;
  });
}

}  // namespace warpsweep
