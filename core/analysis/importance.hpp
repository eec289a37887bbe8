// Says how much each tuning axis matters to the time of one problem.
#pragma once

#include "analysis/axes.hpp"
#include "analysis/best.hpp"

namespace warpsweep {

struct Importance {
  std::string column;
  double factor;  // How much slower its worst value is than its best, with the other axes equal.
  std::string best_value, worst_value;
};

// The most important axis comes first. It is empty if the contest has too few rows to tell.
std::vector<Importance> importance_of_axes(const Contest& contest, const Axes& axes);

}  // namespace warpsweep
