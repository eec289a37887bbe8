// The rows that wait to replace others in a results file. A run may have one for each of a million problems,
// so they wait on the disk, in a file without a name that goes with the process.
#pragma once

#include <fstream>

#include "results/csv.hpp"

namespace warpsweep {

class WaitingRows {
 public:
  // Like the methods, it throws MachineError.
  WaitingRows(const fs::path& results, std::shared_ptr<const Header> header);

  void add(const Row& row);
  // The row with this key that was added last.
  std::optional<Row> latest(const RowKey& key);

 private:
  struct Entry {
    std::size_t key_hash;
    std::streamoff offset;

    auto operator<=>(const Entry&) const = default;
  };

  Row read_at(std::streamoff offset);

  std::shared_ptr<const Header> header_;
  fs::path path_;
  OutputFile writer_;
  std::ifstream reader_;
  std::streamoff bytes_ = 0;
  std::vector<Entry> entries_;
  bool is_sorted_ = true;
};

}  // namespace warpsweep
