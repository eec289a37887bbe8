#pragma once

#include <vector>

#include "model/plan.hpp"

namespace warpsweep {

// Roughly the seconds that each point of a plan takes to measure, and each problem to set up. It is the
// same on every machine, since shards are cut by it.
struct Costs {
  std::vector<double> points;
  std::vector<double> problems;
};

Costs estimate_costs(const Plan& plan);

}  // namespace warpsweep
