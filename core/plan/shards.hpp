// Cuts a plan into stretches of about equal cost, alike on every machine. A problem that is searched is
// never cut.
#pragma once

#include "plan/plan.hpp"

namespace warpsweep {

// Roughly how long a point takes to measure. Shards are cut by it, so it is in integers, which every machine
// adds up alike.
struct Cost {
  std::chrono::microseconds time;         // After the previous point, whose inputs it may share.
  std::chrono::microseconds compiling{};  // The part of that which goes into its build.
};

// The cost of each of these points, if they run in this order.
std::vector<Cost> estimate_costs(const Plan& plan, std::span<const std::size_t> points);

// Reads "I/N" into `index` and `count`. Throws InputError.
Shard parse_shard(std::string_view typed);

class Shards {
 public:
  Shards(const Plan& plan, std::size_t count);

  // The most shards that can all have work.
  static std::size_t most(const Plan& plan);
  // If there are more shards than most(), the last shards are empty.
  Shard operator[](std::size_t index) const;

 private:
  std::size_t count_;

  std::vector<std::size_t> starts_;  // The first entry of each shard that has work, and then the plan's size.
};

// The plan of a shard's points alone.
inline Plan shard_of(const Plan& plan, Shard shard) {
  return plan.subset(indices(shard.first, shard.points));
}

}  // namespace warpsweep
