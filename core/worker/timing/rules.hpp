// The stopping rule of each series that a point gets.
#pragma once

#include "model/messages.hpp"
#include "worker/timing/series.hpp"

namespace warpsweep {

// `may_be_captured` is false once it is known that no graph can hold the launch.
StoppingRule single_rule(const MeasureRequest& request, bool may_be_captured);
StoppingRule steady_rule(const MeasureRequest& request, double single_us);
StoppingRule sustained_rule(const MeasureRequest& request);

}  // namespace warpsweep
