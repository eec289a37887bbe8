// Cuts a plan into stretches of about equal cost, alike on every machine. It is cut between pieces, each of
// which is a point, or else all entries of a problem that is searched.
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
  using Time = std::chrono::microseconds;

  Time cost(std::size_t begin, std::size_t end) const;
  std::size_t furthest_end(std::size_t begin, Time capacity) const;
  std::vector<std::size_t> earliest_starts(std::size_t shards, Time capacity) const;
  Time least_capacity(std::size_t shards) const;
  std::size_t cut(const Plan& plan, std::size_t low, std::size_t high, Time aim) const;

  std::size_t count_;
  std::vector<std::size_t> pieces_;  // The plan index at which each piece starts, followed by the plan's
                                     // size. The members below are indexed by piece.
  std::vector<Cost> costs_;
  std::vector<Time> before_;  // The cost of all points before each, and before the end.
  std::vector<std::size_t> starts_;
};

// The plan of a shard's points alone.
Plan shard_of(const Plan& plan, const Shard& shard);

}  // namespace warpsweep
