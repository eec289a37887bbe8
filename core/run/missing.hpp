// Counts what the parts of a merge lack, and tells the user of it.
#pragma once

#include "results/metadata.hpp"
#include "run/search_rows.hpp"

namespace warpsweep {

struct Part {
  fs::path path;
  std::vector<RunRecord> shards;
};

// The points that have no row. Without the sweep, the metadata still tells which stretches of the plan the
// parts' runs have covered.
std::size_t count_missing(const std::vector<Part>& parts, const Rows& rows, const Notice& notice);
// The searches that were stopped. A search that ends by time shows that it has ended only by its confirmed
// rows.
std::size_t count_unconfirmed(const Rows& rows, const Notice& notice);
// The searches of a plan that have work left.
std::size_t count_unfinished(const std::vector<SearchRows>& searches, const Notice& notice);

}  // namespace warpsweep
