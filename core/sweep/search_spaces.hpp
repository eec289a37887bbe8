#pragma once

#include "sweep/search_space.hpp"

namespace warpsweep {

// Reads the axes and rules of a plan's searches again. A plan is thus plain data, which a Slurm task can be
// given.
class SearchSpaces {
 public:
  explicit SearchSpaces(const Plan& plan);
  SearchSpaces(const SearchSpaces&) = delete;
  SearchSpaces& operator=(const SearchSpaces&) = delete;
  ~SearchSpaces() = default;

  std::deque<SearchSpace>& all() { return spaces_; }  // In the order of the plan.
  // Throws a LocatedError if a space is too large, a budget is too small, or the rules leave nothing.
  void require_searchable();

 private:
  const Plan* plan_;
  Documents documents_;
  std::deque<BoundSweep> sweeps_;
  std::deque<SearchSpace> spaces_;
};

}  // namespace warpsweep
