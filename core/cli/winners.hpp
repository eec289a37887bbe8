#pragma once

#include <span>

#include "analysis/axes.hpp"
#include "analysis/best.hpp"

namespace warpsweep {

// The table of `best`, which also closes a run.
void print_winners(std::span<const Contest> contests, const Axes& axes);

}  // namespace warpsweep
