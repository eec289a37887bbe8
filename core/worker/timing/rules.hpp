// The stopping rule of each series that a point gets.
#pragma once

#include "model/messages.hpp"
#include "worker/timing/series.hpp"

namespace warpsweep {

// Whether one series gives the point's final time, which must then agree with that of another run. A duel
// takes many series instead, and a search measures its leaders again.
bool stands_alone(const MeasureRequest& request);

// `may_be_captured` is false once it is known that no graph can hold the launch.
StoppingRule single_rule(const MeasureRequest& request, bool may_be_captured);
// `share_of_bandwidth` is how much of the peak rate of the GPU's memory a single launch seems to use.
StoppingRule steady_rule(const MeasureRequest& request, double single_us, double share_of_bandwidth = 0);
StoppingRule sustained_rule(const MeasureRequest& request);

}  // namespace warpsweep
