// The stopping rule: how many samples a timing takes.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "model/settings.hpp"

namespace warpsweep {

// A series of samples, in microseconds.
struct Timing {
  double median = 0, minimum = 0, mean = 0;
  std::optional<double> low, high;  // Bound the median at 95%. Six samples are the fewest that can.
  std::uint64_t samples = 0;
  bool converged = false;
};

// The largest k for which the k-th smallest and the k-th largest of `count` samples bound the median at 95%,
// whatever their distribution. There is none below six samples.
std::optional<std::size_t> interval_rank(std::size_t count);

Timing summarise(std::vector<double> samples_us, double precision);

double steady_seconds();

// Takes samples until the rule is met. `sample` returns microseconds, and is told when it is the last, so
// that it can check its outputs.
Timing run_series(const Settings& settings, const std::function<double(bool last)>& sample,
                  const std::function<double()>& now = steady_seconds);

}  // namespace warpsweep
