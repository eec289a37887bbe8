// What a search chooses from, as core/search needs it. A sweep with `search` has one space for each problem,
// cache state and memory mode, which joins the Spaces of all its variants. Several entries of `sweeps` with
// equal searches share their spaces, and so their budgets.
#pragma once

#include <deque>
#include <random>

#include "search/domain.hpp"
#include "sweep/shuffle.hpp"
#include "sweep/space.hpp"

namespace warpsweep {

// A sweep as it was read, with its rules bound to the plan's columns.
struct BoundSweep {
  SweepDefinition definition;
  std::vector<Filter> filters;
};

// A rule that cannot be worked out for some configuration makes these methods throw a LocatedError.
class SearchSpace final : public Domain {
 public:
  SearchSpace(const Plan& plan, std::vector<std::size_t> entries, std::deque<BoundSweep>& sweeps);

  const std::vector<std::size_t>& entries() const { return entries_; }  // Its entries of the plan.
  const SearchSettings& settings() const { return *plan_->sweep_of(entries_[0]).search; }
  Point target() const { return point_with(base_, true); }  // The columns that are not searched.
  std::size_t variants() const;
  // The most points that it may measure. If the plugin has declined the problem, that is one of each variant.
  std::size_t budget() const;
  std::uint64_t combinations() const;  // Saturates above 10^18.
  // Counts valid configurations up to `most`. If `max_tries` combinations do not tell, it returns `most`.
  std::size_t count_valid(std::size_t most, std::uint64_t max_tries = UINT64_MAX);
  // The number of points that a finished search has. If the budget is only a time, this is the minimum: one
  // point for each variant.
  std::size_t quota() { return count_valid(settings().points != 0 ? budget() : variants()); }

  const std::vector<SearchAxis>& axes() const override { return axes_; }
  bool allows(const Configuration& configuration) override { return sweep_of(configuration) != nullptr; }
  std::vector<Configuration> draw(std::size_t count, std::uint64_t max_tries) override;
  // A configuration of each variant that has one: its default if the sweep allows that.
  std::vector<Configuration> one_of_each_variant();

  const Sweep* sweep_of(const Configuration& configuration);  // Null if it is not valid.
  Point point_of(const Configuration& configuration) const {
    return point_with(values_of(configuration), false);
  }
  // Takes the searched columns of a point, which may be of another problem.
  Configuration configuration_of(const Point& point) const;

 private:
  // Goes through one variant's combinations in a random order.
  struct Cursor {
    std::uint64_t next = 0, last_find = 0;
  };
  struct Part {
    const Sweep* sweep;
    Space space;
    Shuffle order;
    Cursor cursor;

    bool is_through(const Cursor& at) const;
  };

  std::optional<Configuration> advance(Part& part, Cursor& cursor, std::uint64_t& tries_left);
  Configuration with_defaults(Configuration configuration, const Part& part) const;
  ValueId encode(std::size_t position, std::string_view text) const;
  std::vector<ValueId> values_of(const Configuration& configuration) const;
  Point point_with(std::span<const ValueId> values, bool only_held) const;

  const Plan* plan_;
  std::vector<std::size_t> entries_;
  std::vector<Part> parts_;
  std::vector<ValueId> base_;           // The values of the columns that are the same in all its points.
  std::vector<std::size_t> positions_;  // The other columns, which are its axes.
  std::vector<SearchAxis> axes_;
  std::mt19937_64 random_;
};

}  // namespace warpsweep
