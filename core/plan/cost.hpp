#pragma once

#include <chrono>
#include <span>
#include <vector>

#include "plan/plan.hpp"

namespace warpsweep {

// Roughly how long a point takes to measure. Shards are cut by it, so it is in integers, which every machine
// adds up alike.
struct Cost {
  std::chrono::microseconds first;        // The cost if a worker starts with this point.
  std::chrono::microseconds next;         // The cost after the previous point, whose inputs it may share.
  std::chrono::microseconds compiling{};  // The part of `next` that goes into its build.
};

// The cost of each of these points, if they run in this order.
std::vector<Cost> estimate_costs(const Plan& plan, std::span<const std::size_t> points);

}  // namespace warpsweep
