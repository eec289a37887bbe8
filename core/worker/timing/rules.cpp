#include "worker/timing/rules.hpp"

namespace warpsweep {

bool stands_alone(const MeasureRequest& request) {
  return request.purpose != Purpose::duel && !request.cutoff_us;
}

StoppingRule single_rule(const MeasureRequest& request, bool may_be_captured) {
  // A failure in a graph may have been a rare fault of the kernel itself. Many checked launches can show
  // that.
  if (!request.why_single.empty()) return {.samples = 300, .cutoff_us = request.cutoff_us};
  if (!request.variant.on_gpu || request.settings.timing == TimeKind::single || !may_be_captured)
    return {.cutoff_us = request.cutoff_us};
  // Graphs follow, which give the row's time and check many more launches. A cutoff for their time says
  // little of a single launch, unless that is far slower.
  StoppingRule rule{.samples = 6, .seconds = 0.002};
  if (request.cutoff_us) rule.cutoff_us = 1.1 * *request.cutoff_us + 5;
  return rule;
}

// A duel rests after heavy launches, since the power limit slows a GEMM by half a percent before the clock
// shows it. Only a series that stands alone is refined and waits for the clock.
StoppingRule steady_rule(const MeasureRequest& request, double single_us, double share_of_bandwidth) {
  constexpr double heavy_launch_us = 20;
  const bool is_duel = request.purpose == Purpose::duel;
  // A sag adds under 0.04 us to a launch of 12 us, and little to one that is bound by memory.
  const bool feels_sags = single_us > 12 && share_of_bandwidth < 1.0 / 3;
  return {.samples = 6,
          .seconds = 0,
          .finest_us = 0.01,
          .rest_per_launch = is_duel && single_us > heavy_launch_us ? 2.0 : 0.0,
          .refining_us = stands_alone(request) ? 80'000.0 : 0.0,
          .sag_seconds = stands_alone(request) && feels_sags ? 0.1 : 0.0,
          .cutoff_us = request.cutoff_us};
}

// Under a heavy load the clock swings, with a period of about a second on an H200.
StoppingRule sustained_rule(const MeasureRequest& request) {
  return {.samples = 9, .seconds = 2, .finest_us = 0.01, .cutoff_us = request.cutoff_us};
}

}  // namespace warpsweep
