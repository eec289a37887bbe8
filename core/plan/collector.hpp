#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "plan/plan.hpp"
#include "plan/tuple_table.hpp"

namespace warpsweep {

// Two sweeps that share a point must compile and measure it alike. Throws a Mistake.
void require_same_method(const Sweep& first, const Sweep& second);

// Gathers the distinct points of a file's sweeps, and puts them in the order in which they run.
class Collector {
 public:
  // Where a point came from, which decides its place.
  struct Origin {
    std::uint32_t sweep, space;
    std::uint64_t number, problem_order;
  };

  explicit Collector(Plan& plan);

  // False if the sweep has given this point before. Throws a Mistake.
  bool add(std::span<const ValueId> point, const ProblemFacts& facts, const Origin& origin);
  std::size_t size() const { return points_.size(); }
  // A problem's points run together, and within them those of a memory mode, to share inputs and allocations.
  void finish();

 private:
  Plan* plan_;
  bool has_search_;
  TupleTable points_, problems_;
  std::vector<std::vector<std::size_t>> problem_positions_;  // Each sweep's problem columns.
  std::vector<Origin> origins_;
  std::vector<std::uint32_t> latest_sweep_;  // The last sweep that gave each point.
  std::vector<std::pair<std::uint32_t, std::uint64_t>> problem_order_;  // Each problem's place in the plan.
  std::vector<ValueId> problem_, key_;
};

}  // namespace warpsweep
