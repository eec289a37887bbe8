#pragma once

#include <chrono>
#include <span>
#include <vector>

#include "model/plan.hpp"

namespace warpsweep {

// Roughly how long a point takes to measure. Shards are cut by it, so it is in integers, which every machine
// adds up alike.
struct Cost {
  std::chrono::microseconds first;  // For a worker that starts with it.
  std::chrono::microseconds next;  // After the point before it, with which it may share inputs and transfers.
};

// Of these points of a plan, in turn.
std::vector<Cost> estimate_costs(const Plan& plan, std::span<const std::size_t> points);

}  // namespace warpsweep
