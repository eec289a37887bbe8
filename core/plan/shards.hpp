// Cuts a plan into stretches of about equal cost, alike on every machine. A problem that is searched is
// never cut.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "plan/cost.hpp"

namespace warpsweep {

// Reads "I/N" into `index` and `count`. Throws InputError.
Shard parse_shard(std::string_view typed);

class Shards {
 public:
  Shards(const Plan& plan, std::size_t count);

  // The most shards that can all have work.
  static std::size_t most(const Plan& plan);
  // If there are more shards than most(), the last shards are empty.
  Shard operator[](std::size_t index) const;
  std::chrono::microseconds cost(const Shard& shard) const;

 private:
  std::size_t count_;
  std::vector<Cost> costs_;          // Of each entry.
  std::vector<std::size_t> starts_;  // The first entry of each shard that has work, and then the plan's size.
};

// The plan of a shard's points alone.
Plan shard_of(const Plan& plan, const Shard& shard);

}  // namespace warpsweep
