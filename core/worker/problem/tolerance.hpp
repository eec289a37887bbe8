#pragma once

#include "worker/gpu/compare.hpp"

namespace warpsweep {

// The largest expected magnitude, passing over a sentinel such as FLT_MAX or a mask of -1e9.
double largest_result(const Magnitudes& expected);
// The tolerance of a declared output that has none of its own. `largest` is its largest_result().
Tolerance default_tolerance(Element element, double largest);

}  // namespace warpsweep
