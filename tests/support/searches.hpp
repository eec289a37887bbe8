// What the tests and the benchmarks of the search share.
#pragma once

#include "plan/search_spaces.hpp"
#include "search/search.hpp"
#include "support/planning.hpp"
#include "support/sandbox.hpp"

namespace warpsweep::test {

// The first search space of a sweep of the toy plugin.
struct ToySpace {
  explicit ToySpace(const std::string& yaml) : plan(plan_toy("plugin: toy\n" + yaml).plan), spaces(plan) {}
  SearchSpace& operator*() { return spaces.all().at(0); }

  Plan plan;
  SearchSpaces spaces;
};

using TimeOf = std::function<std::optional<double>(const Point&)>;

// The points that a search visits, the fastest first.
std::vector<Point> search_with(SearchSpace& space, std::size_t budget, std::uint64_t seed,
                               const TimeOf& time_of);

// Three axes of 1,000 values and a fourth that does not matter, which make 10^12 combinations.
std::string long_axes();
// A smooth bowl over the first three, with its bottom at a place that follows from the seed.
struct Bowl {
  explicit Bowl(unsigned seed);
  double operator()(const Point& point) const;
  int steps_from_bottom(const Point& point) const;  // On the axis on which it is farthest.

  std::map<std::string, int> bottom;
};

// A sweep of the fixture `valley` with these axes and this search.
std::string valley_sweep(const std::string& search,
                         const std::string& axes = "a: {from: 1, to: 40}, b: {from: 1, to: 40}");

}  // namespace warpsweep::test
