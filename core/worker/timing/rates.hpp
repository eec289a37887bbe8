// Turns a kernel time into rates, and those into shares of the ceilings. `used` has the used part of each
// buffer.
#pragma once

#include "worker/problem/problem.hpp"
#include "worker/timing/ceilings.hpp"

namespace warpsweep {

void add_rates(Outcome& outcome, const Problem& problem, const std::vector<Region>& used, double kernel_us);

// For a GPU variant. It measures the ceilings that it needs, if they are not known yet.
void add_shares_of_ceilings(Outcome& outcome, const Problem& problem, const std::vector<Region>& used,
                            double kernel_us, Cache cache, CeilingMeter& ceilings, double l2_bytes);

}  // namespace warpsweep
