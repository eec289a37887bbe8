// Which configuration solves each problem fastest.
#pragma once

#include <optional>
#include <vector>

#include "analysis/estimate.hpp"

namespace warpsweep {

// Among the timed rows of one problem, GPU model and cache state; by kernel time, also of one memory mode.
// CPU rows compete only where the problem has no timed GPU row.
struct Contest {
  By by = By::kernel;
  const Row* winner = nullptr;
  std::vector<const Row*> ties;         // The fastest first.
  std::optional<double> over_baseline;  // Its speed-up over the best row of the variant `baseline`.
  std::optional<double> over_cpu;       // By total time.
};

// Without `by`, rows with a total compete by it, and a memory mode with a row that has none by kernel time.
std::vector<Contest> find_best(const Rows& rows, std::optional<By> by = {});

}  // namespace warpsweep
