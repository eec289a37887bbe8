#pragma once

#include "worker/problem/problem.hpp"

namespace warpsweep {

// The largest expected magnitude, passing over a sentinel such as FLT_MAX or a mask of -1e9.
double largest_result(const Magnitudes& expected);
// The tolerance of a declared output that has none of its own. `largest` is its largest_result().
Tolerance default_tolerance(Element element, double largest);

// Says why agreeing with this problem's reference proves little, or returns an empty text. `used` has each
// buffer's used part, of which only the length is read.
std::string why_check_is_weak(const Problem& problem, std::span<const Region> used);

}  // namespace warpsweep
