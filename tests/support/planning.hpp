// Plans sweeps in this process, for a plugin `toy` that exists only as a description.
#pragma once

#include "plan/planner.hpp"
#include "plan/shards.hpp"

namespace warpsweep::test {

// Variants: `flat` (1D, 128), `tiled` (2D, 16x16), `library` (its own block) and `cpu`.
// Problem parameters: size (bytes, 1024), n (elements, 4), alpha (real, 0.5), mode (fast | zero-fill),
// pattern, values (a list), and depth, which resolve clears in mode fast. Tuning: width (for `tiled`), tx,
// ty, f, u, s. As toy.cu it has the macros TILE and Tile.
Descriptor toy_plugin();
Planned plan_toy(std::string_view yaml, const PlanOptions& options = {});

// A published tuning space of 4,440,000 combinations, of which its rules keep 82,984.
std::string tuning_space();

// The estimated microseconds that a shard takes by itself.
inline std::int64_t cost_of(const Plan& plan, const Shard& shard) {
  std::int64_t sum = 0;
  for (const Cost& cost : estimate_costs(plan, indices(shard.first, shard.points))) sum += cost.time.count();
  return sum;
}

// scale(x, y, n), scale_job(Job{x, range, scale}, const CUtensorMap*) or scale_map(CUtensorMap, y). Throws
// UnknownName.
Module::Kernel toy_kernel(const std::string& name);

}  // namespace warpsweep::test
