// How much each tuning axis matters to the time of one problem.
#pragma once

#include "analysis/best.hpp"

namespace warpsweep {

// The effect of one axis. A rule such as `block.x == TILE` makes an axis follow another, and no measurement
// can then tell their effects apart, so they share one of these. So do two axes that a third follows, and two
// of which a rule forbids many combinations.
struct Importance {
  Strings columns;      // The axis, or the two that are judged by their combinations.
  Strings best_values;  // One for each of `columns`.
  Strings tied;         // The axes that follow, whose effects this includes.
  double factor;        // How much slower the worst value is than the best, with the other axes equal.
};

// The most important axis comes first. It is empty if the contest has too few rows to tell.
std::vector<Importance> importance_of_axes(const Contest& contest, const Axes& axes);

}  // namespace warpsweep
