// What a search chooses from, as core/search needs it. A sweep with `search` has one space for each problem,
// cache state and memory mode, which joins the Spaces of all its variants. Several entries of `sweeps` with
// equal searches share their spaces, and so their budgets.
#pragma once

#include "plan/draws.hpp"
#include "search/domain.hpp"

namespace warpsweep {

// A rule that cannot be worked out for some configuration makes these methods throw a LocatedError.
class SearchSpace final : public Domain {
 public:
  // `filters` has those of each of the plan's sweeps.
  SearchSpace(const Plan& plan, std::vector<std::size_t> entries, std::span<std::vector<Filter>> filters);

  const std::vector<std::size_t>& entries() const { return entries_; }  // Its entries of the plan.
  const SearchSettings& settings() const { return *plan_->sweep_of(entries_[0]).search; }
  Point target() const;  // The columns that are not searched.
  std::size_t variants() const;
  // The most points that it may measure. If the plugin has declined the problem, that is one of each variant.
  std::size_t budget() const;
  std::uint64_t combinations() const;  // Saturates above 10^18.
  // Up to `most` valid configurations, of all variants in turn. It lowers `tries_left`, and stops at zero.
  std::set<Configuration> find_valid(std::size_t most, std::uint64_t& tries_left);
  // Counts them. If it gives up, or if `max_tries` combinations do not tell, it returns `most`.
  std::size_t count_valid(std::size_t most, std::uint64_t max_tries = UINT64_MAX);
  // Whether it has stopped looking in a space where the rules keep too few to find.
  bool has_given_up() const;
  // The number of points that a finished search has. If the budget is only a time, this is the minimum: one
  // point for each variant.
  std::size_t quota(std::uint64_t max_tries = UINT64_MAX) {
    return count_valid(settings().points != 0 ? budget() : variants(), max_tries);
  }

  const std::vector<SearchAxis>& axes() const override;
  bool allows(const Configuration& configuration) override { return sweep_of(configuration) != nullptr; }
  std::vector<Configuration> draw(std::size_t count, std::uint64_t max_tries) override;
  // A configuration of each variant that has one: its default if the sweep allows that.
  std::vector<Configuration> one_of_each_variant(const NameSet& except = {});

  const Sweep* sweep_of(const Configuration& configuration);  // Null if it is not valid.
  std::vector<const Sweep*> sweeps_with(const Configuration& configuration);
  Point point_of(const Configuration& configuration) const {
    return plan_->point_with(values_of(configuration));
  }
  // Takes the searched columns of a point, which may be of another problem.
  Configuration configuration_of(const Point& point) const;

 private:
  struct Part {
    const Sweep* sweep;
    Draws draws;
    Draws::Cursor cursor;  // That of draw().

    const Space& space() const { return draws.space(); }
  };

  std::optional<Configuration> advance(Part& part, Draws::Cursor& cursor, std::uint64_t& tries_left);
  std::vector<ValueList> lists_at(std::size_t position) const;
  Configuration with_defaults(Configuration configuration, const Part& part) const;
  ValueId encode(std::size_t position, std::string_view text) const;
  std::vector<ValueId> values_of(const Configuration& configuration) const;

  const Plan* plan_;
  std::vector<std::size_t> entries_;
  std::vector<Part> parts_;
  std::vector<ValueId> base_;             // The values of the columns that are the same in all its points.
  std::vector<std::size_t> positions_;    // The other columns, which are its axes.
  mutable std::vector<SearchAxis> axes_;  // Sorting their values takes a while, so that waits for a search.
  std::mt19937_64 random_;
};

}  // namespace warpsweep
