#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "results/lock.hpp"
#include "results/table.hpp"

namespace warpsweep {

// A results file while a run writes it. Rows are appended one whole line at a time, and any other change
// replaces the file in one step, so a kill at any moment leaves every finished row.
class Store {
 public:
  // Locks the file and reads it. One that is no results file is refused, and left alone.
  explicit Store(const fs::path& path, std::chrono::seconds timeout = {});

  const fs::path& path() const { return path_; }
  Strings columns() const { return table_.header ? table_.header->names() : Strings(); }
  const Rows& rows() const { return table_.rows; }
  bool is_torn() const { return table_.torn; }
  bool is_locked() const { return lock_.is_held(); }

  // Drops these rows, adds the columns, and opens the file for appending; rows() is empty from here on.
  // Returns where the old file was kept, if rows or a torn line were dropped.
  std::optional<fs::path> begin(const Strings& columns, const std::vector<std::size_t>& dropped);
  Row append(const Cells& cells);
  void sync();
  // Sorts the rows that have a rank among themselves, and leaves the others in their places.
  void sort(const std::function<std::optional<std::size_t>(const Row&)>& rank_of);

  // For a merge, which writes the file all at once. replace() returns where the old file was kept, if one of
  // the rows taken is not among the new.
  Rows take_rows();
  std::optional<fs::path> replace(const Strings& columns, const Rows& rows);

 private:
  fs::path path_;
  WriterLock lock_;
  Table table_;
  std::optional<OutputFile> file_;
  std::vector<std::uint64_t> taken_;  // Digests of rows.
  std::uint64_t inode_ = 0;
  std::chrono::steady_clock::time_point synced_ = std::chrono::steady_clock::now();
};

// Throws InputError for a folder or a device.
void require_plain_file(const fs::path& output);
// OUT<ending> for OUT.csv.
fs::path companion(const fs::path& output, std::string_view ending);
// Copies a results file, or its metadata, into OUT.history, and returns the copy.
fs::path keep_in_history(const fs::path& output, const fs::path& file);

}  // namespace warpsweep
