#pragma once

#include "plan/search_space.hpp"

namespace warpsweep {

// The spaces of all of a plan's searches.
class SearchSpaces : Immovable {
 public:
  explicit SearchSpaces(const Plan& plan);

  std::deque<SearchSpace>& all() { return spaces_; }  // In the order of the plan.
  // The point as a configuration of each space that has it, by the space's place in all(). Those of several
  // sweeps may overlap.
  std::map<std::size_t, Configuration> find(const Point& point);
  // Throws a LocatedError if a space or the sum of the budgets is too large, a budget is too small, the rules
  // leave nothing, or sweeps that share a point would measure it differently.
  void require_searchable();

 private:
  void require_valid_points();
  void require_few_points();
  void require_same_methods();

  const Plan* plan_;
  std::vector<std::vector<Filter>> filters_;  // Of each sweep.
  std::deque<SearchSpace> spaces_;
  std::multimap<std::string, std::size_t> by_problem_;
};

}  // namespace warpsweep
