// What any writer of a results file needs: its lock, its rows, and the files beside it.
#pragma once

#include <chrono>

#include "results/csv.hpp"

namespace warpsweep {

// Makes this process the one writer of a results file. The lock is on a file beside it, since the results
// file itself is replaced now and then. The kernel drops it however the process ends.
class WriterLock : Immovable {
 public:
  // Throws MachineError if another process has it for longer than `timeout`.
  WriterLock(const fs::path& output, std::chrono::seconds timeout);
  ~WriterLock();

  // False on a file system without locks.
  bool is_held() const { return held_; }

 private:
  fs::path path_;
  FileDescriptor handle_;
  bool held_ = false;
};

// A results file that this process has locked and read. A file that is not a results file is refused, and
// left alone.
struct LockedOutput {
  explicit LockedOutput(const fs::path& output, std::chrono::seconds timeout = {});

  Strings columns() const { return table.header ? table.header->names() : Strings(); }
  // Throws MachineError for a read-only file, which renaming another over it would otherwise replace.
  void require_writable() const;

  fs::path path;
  WriterLock lock;
  Table table;
};

// Throws InputError for a folder, a device, or the file that this process prints to.
void require_plain_file(const fs::path& output);
// The path of a file from the folder of a results file.
std::string path_from(const fs::path& output, const fs::path& file);
// OUT<ending> for OUT.csv.
fs::path companion(const fs::path& output, std::string_view ending);
// Copies a results file, or its metadata, into OUT.history, and returns the copy.
fs::path keep_in_history(const fs::path& output, const fs::path& file);

// Replaces all rows of a results file in one step, as merging and submitting do.
class Rewrite : public LockedOutput {
 public:
  explicit Rewrite(const fs::path& output, std::chrono::seconds timeout = {});

  // Returns where the old file was kept, if one of its rows is not among the new ones.
  std::optional<fs::path> commit(const Strings& wanted_columns, const Rows& rows) const;

 private:
  std::vector<std::uint64_t> old_digests_;
};

}  // namespace warpsweep
