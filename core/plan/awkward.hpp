// What `warpsweep check` does to a sweep.
#pragma once

#include "plan/plan.hpp"

namespace warpsweep {

// The same sweep on the lengths, blocks and memory modes at which kernels are likeliest to be wrong. Axes
// that --set gave stay as they are. The sweep's own blocks stay too, since its rules may insist on them. A
// search has no times to go by, and becomes a sample.
Sweep with_awkward_values(Sweep sweep, ValuePool& pool);

// Drops the points whose buffers exceed 256 MiB, and returns their number. Such points arise when an awkward
// length is the side of a matrix, or an exponent.
std::size_t drop_large_problems(Plan& plan);

}  // namespace warpsweep
