// The model sees only ranks, which lead it to the right region of a long axis, and then only slowly to the
// bottom. Near the bottom a smooth function is a quadratic, so one is fitted to the times themselves.
#pragma once

#include "search/domain.hpp"

namespace warpsweep {

// Moves the best configuration along its long axes, to the vertex of a quadratic through the best few.
// Returns nothing if there are no such axes, or if the times are no bowl. The times ascend.
std::optional<Configuration> at_vertex(const std::vector<SearchAxis>& axes,
                                       std::span<const Configuration> measured,
                                       std::span<const double> times);

}  // namespace warpsweep
