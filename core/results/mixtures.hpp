// What makes the rows of one file unfit to compare with each other.
#pragma once

#include <optional>
#include <string>

#include "model/row.hpp"

namespace warpsweep {

// How many rows are outdated, for each cause.
class OutdatedCounts {
 public:
  void add(const Row& row);

  std::size_t total() const { return total_; }
  void say_they_are_kept(const Notice& notice) const {
    if (total_ != 0) notice("keeping, but not ranking, " + text());
  }
  std::string text() const;  // "3 outdated rows: 2 whose code has changed, 1 that the rules forbid"

 private:
  std::map<std::string, std::size_t> counts_;
  std::size_t total_ = 0;
};

// These pass over outdated rows.
// A sentence for each plugin that has rows from several builds with the same defines on one device.
Strings mixed_builds(const Rows& rows);
// A sentence, if the rows come from several GPU models.
std::optional<std::string> mixed_gpus(const Rows& rows);
std::optional<std::string> mixed_cpus(const Rows& rows);

}  // namespace warpsweep
