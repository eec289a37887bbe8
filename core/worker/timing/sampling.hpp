// Times the launches of a trial, and checks as many of them as it can without changing their time.
//
// For a cold or clean cache with the outputs on the device, each sample starts from poisoned outputs, and a
// comparison with the reference is queued after its stop event. A CPU variant with small outputs is treated
// alike. Elsewhere, poison or a check between samples would change what the cache holds or cost too much, so
// further launches are checked after the series. If those take far longer than the samples did, the variant
// has been using the last launch's answer, and the series is taken again with poison.
#pragma once

#include "worker/timing/placement.hpp"

namespace warpsweep {

struct Sampled {
  Timing timing;
  Capture capture;
  bool is_ordered = false;  // Its work runs in order with what is queued on the worker's stream.
};

// The trial has been launched and verified once. `used` has each buffer's used part. Adds the columns of the
// kernel's time and launch to the outcome, with their caveats.
Sampled time_trial(Trial& trial, const std::vector<Region>& used, Outcome& outcome);

// Adds the caveats for what disturbed a series. `what` names it, as in "the upload".
void add_disturbances(Outcome& outcome, const Timing& timing, std::string_view what);

}  // namespace warpsweep
