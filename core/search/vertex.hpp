// On an axis with many numeric values, the model soon finds the region of the minimum, but nears the minimum
// itself slowly, because it sees only ranks. Near the bottom a smooth function is a quadratic, so one is
// fitted to the times themselves.
#pragma once

#include "search/domain.hpp"

namespace warpsweep {

// Moves the best configuration along its long axes, to the vertex of a quadratic through the best few.
// Returns nothing if there are no such axes, or if the fitted quadratic has no minimum. The times ascend.
std::optional<Configuration> at_vertex(const std::vector<SearchAxis>& axes,
                                       std::span<const Configuration> measured,
                                       std::span<const double> times);

}  // namespace warpsweep
