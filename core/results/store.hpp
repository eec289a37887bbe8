// A run can be killed at any moment, and must keep every row that it has finished. So the store changes a
// results file in only two ways. A new row is appended as one whole line in one write. Any other change, such
// as dropping stale rows or adding columns, writes a new file and renames it over the old one, after copying
// the old one to OUT.history if a row would be lost. What remains is a last line that a power cut has torn,
// which the reader recognises and leaves out.
#pragma once

#include "results/output.hpp"
#include "results/waiting_rows.hpp"

namespace warpsweep {

class Store {
 public:
  // Drops these rows of the output, adds the columns, and opens it for appending. The rows leave memory
  // when the file first changes.
  Store(LockedOutput& output, const Strings& columns, const std::vector<std::size_t>& dropped);

  // Where the old file was kept, if a row of an earlier run or a torn line has left it.
  const std::optional<fs::path>& history() const { return history_; }
  void append(const Row& row);
  // Puts a row in the place of the one with its key. That rewrites the file, so in a large one such rows wait
  // until rewriting is a small share of the run's time, or until flush().
  void replace(const Row& row);
  void flush();  // Also syncs.
  Rows rows();   // All of the file's, after a flush.
  // Sorts the rows that have a rank among themselves, and leaves the others in their places.
  void sort(const std::function<std::optional<std::size_t>(const Row&)>& rank_of);

 private:
  void open();
  void rewrite_with(WaitingRows& replacements);
  void sync();
  void require_same_file() const;

  fs::path path_;
  std::shared_ptr<const Header> header_;
  std::optional<fs::path> history_;
  std::optional<OutputFile> file_;
  std::uint64_t inode_ = 0, bytes_ = 0;
  std::optional<Rows> as_read_;  // So that a run with nothing to measure reads its file only once.
  std::unique_ptr<WaitingRows> replacements_;
  std::chrono::steady_clock::time_point rewritten_;
  std::chrono::steady_clock::duration rewriting_{};  // How long that took.
  std::chrono::steady_clock::time_point synced_ = std::chrono::steady_clock::now();
};

}  // namespace warpsweep
