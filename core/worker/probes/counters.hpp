// Reads hardware counters with CUPTI's range profiler. The hardware has fewer counters than the metrics need,
// so the launch is repeated, with other counters in each pass. One range lies round the whole launch, and
// thus covers all of its kernels, those of libraries and graphs too. warpsweep repeats the launch itself, so
// that each pass starts from the same buffers and cache state as a timed sample. The profiler is on only
// while the counters are read.
#pragma once

#include "model/outcome.hpp"

namespace warpsweep {

using MetricValues = std::map<std::string, double, std::less<>>;  // By Nsight Compute's names.

// What `counters: true` reads. Each further metric may cost another pass, which is another launch under the
// profiler.
const Strings& usual_metrics();

// What the samples of single launches have shown, since the counters are of one launch alone too. The clock
// is read just after a launch.
struct TimedLaunch {
  double single_us, sm_mhz;
};

// A column whose metrics this GPU lacks stays empty. `named` are the sweep's own metrics.
void add_counter_columns(Outcome& outcome, const MetricValues& values, const Strings& named,
                         TimedLaunch timed);

// What is wrong with a metric's name, if no GPU has it. This needs no GPU, and finds nothing without CUPTI.
std::string mistake_in_metric(const std::string& name);

struct ProfiledLaunch {
  int gpu;                               // CUDA's number for it.
  void* context;                         // Its CUcontext.
  std::function<void()> before, launch;  // Each waits for its work. Only the second is counted.
};

// Leaves out the metrics that this GPU lacks. Throws ProbeUnavailable.
MetricValues read_counters(const Strings& metrics, const ProfiledLaunch& launch);

}  // namespace warpsweep
