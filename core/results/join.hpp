// Makes one table of the rows of several files, and finds what makes them unfit to compare.
#pragma once

#include "model/row.hpp"

namespace warpsweep {

// Two rows of one point that come from different code, inputs or settings, where nothing shows which is
// current.
struct Conflict {
  Row kept, dropped;
  std::string column;  // The first column in which they differ.

  std::string text() const;
};

struct Joined {
  Rows rows;                // One for each point and device.
  std::size_t repeats = 0;  // The number of rows that were dropped for another row of their point.
  std::vector<Conflict> conflicts;
};

// Of the rows of one point and device, a current one is kept before another, and then the latest. Of two
// copies of a row, one that is marked as outdated knows more. The row that is kept takes the place of the
// first.
Joined join_rows(Rows rows, const std::vector<bool>& current = {});

struct Arranged {
  std::vector<std::size_t> missing;  // The plan's points that have no row, or only an outdated one.
  std::size_t outside = 0;           // The number of rows that are of other points.
};

// Puts rows in the order of their points in a plan, and the others last.
Arranged arrange(Rows& rows, const Strings& point_hashes);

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
