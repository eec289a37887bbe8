// Reads the tables on which `warpsweep replay` runs the search, and says how well it did.
#pragma once

#include "model/error.hpp"
#include "search/replay.hpp"

namespace warpsweep {

// The rows of a table among which one search chooses.
struct RecordedProblem {
  std::string label;
  Recording recording;
  std::vector<std::size_t> rows;  // For each configuration, its row. Data rows count from 1.

  // The least time over the best time among the first `points` visits, or zero if all of those have failed.
  double share_of_optimum(std::span<const std::size_t> visits, std::size_t points) const;
};

// A results file has a problem for each cache state, memory mode and device, and `kernel_us` is its default
// time. Any other table is one problem, whose other columns are all axes. Throws InputError.
std::vector<RecordedProblem> read_recordings(const std::string& name,
                                             const std::optional<std::string>& time_column,
                                             const Notice& notice);

}  // namespace warpsweep
