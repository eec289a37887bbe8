// The hardware metrics that `counters: true` reads, and the columns that follow from them.
#pragma once

#include <map>

#include "model/outcome.hpp"

namespace warpsweep {

using MetricValues = std::map<std::string, double, std::less<>>;  // By Nsight Compute's names.

// Each further metric may cost another pass, which is another launch under the profiler.
const Strings& usual_metrics();

// What the timed samples have shown. The clock is read just after a launch.
struct TimedLaunch {
  double kernel_us, sm_mhz;
};

// A column whose metrics this GPU lacks stays empty. `named` are the sweep's own metrics.
void add_counter_columns(Outcome& outcome, const MetricValues& values, const Strings& named,
                         TimedLaunch timed);

}  // namespace warpsweep
