// What a sweep file says about a point that its plan may not have, such as that of a stored row.
#pragma once

#include "plan/space.hpp"

namespace warpsweep {

// It goes by the axes as the file has them, without any --set.
class Membership : Immovable {
 public:
  // How a point fits one entry of `sweeps`.
  struct Fit {
    const Sweep* sweep;
    Strings unlisted;             // The columns in which the point has a value that the axes do not give.
    bool is_forbidden;            // By a rule.
    std::vector<ValueId> values;  // The point as its rules see it.
  };

  explicit Membership(const Plan& plan);

  // There is a fit for each entry whose plugin has the point's variant, and for each GPU variant in place of
  // which that would run on the CPU.
  std::vector<Fit> fits(const Point& point);

  // The column `rules`; see conditions.hpp.
  std::string condition(const Point& point);

 private:
  struct Entry {
    std::vector<Filter> filters;
    std::vector<Space> listed, unlisted;  // The second are of the variants that the entry does not run.
  };

  std::vector<ValueId> values_of(const Point& point, const Descriptor& plugin) const;
  Fit fit_in(std::size_t sweep, Space& space, const Point& point);

  const Plan* plan_;
  Plan frame_;  // It has no points, and its sweeps have only their written axes.
  std::vector<Entry> entries_;
};

}  // namespace warpsweep
