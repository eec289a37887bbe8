// The rows that one search has so far, and what follows from them.
#pragma once

#include "analysis/footing.hpp"
#include "plan/search_spaces.hpp"
#include "run/jobs.hpp"
#include "search/earlier_times.hpp"

namespace warpsweep {

class SearchRows {
 public:
  struct Result {
    Row row;
    std::optional<double> time;  // The time or the energy that is minimised. A failure has none.
  };
  using Results = std::map<Configuration, Result>;

  explicit SearchRows(SearchSpace& space) : space_(&space) {}

  SearchSpace& space() const { return *space_; }
  const Results& all() const { return results_; }
  double seconds() const { return seconds_; }  // How long the search has run, over all runs.
  // This uses the time in the rows and not the clock, so that a resumed search reaches the same decision.
  bool is_out_of_time() const {
    return space_->settings().seconds != 0 && seconds_ >= space_->settings().seconds;
  }
  void add(const Configuration& configuration, const Row& row);  // It replaces any earlier row of the point.
  // A point that a cover needs, or whose row was dropped so that it is measured again. It stays demanded
  // until it has a row.
  bool demand(const Configuration& configuration);  // False if it has a row, or was demanded already.
  const std::set<Configuration>& demanded() const { return demanded_; }
  // What is measured even if the budget is spent: the demanded points, and one of each variant without a row.
  std::vector<Configuration> required() const;
  std::size_t next_step() const;  // The first `search_step` that no row has.

  const Results::value_type* best() const;  // Null if no point has a time.
  // The kernel time above which a point is clearly slower than the best of its memory mode. A search by
  // energy has none, and nor has a pipelined point.
  std::optional<double> cutoff_us(const Point& point) const;
  // The first of the leading points that has been measured only once, or null.
  const Results::value_type* unconfirmed_leader() const;
  // How many more points it needs. With only a time to go by, that is one until the time is up. `max_tries`
  // is that of SearchSpace::count_valid().
  std::size_t points_left(std::uint64_t max_tries = UINT64_MAX) const;
  // The same, but at least one while it has anything to do.
  std::size_t jobs_left(std::uint64_t max_tries = UINT64_MAX) const;
  // Why it has fewer rows than it should, once it is over. It `ran_dry` if the space had no more to give.
  std::optional<JobSource::Shortfall> shortfall(bool ran_dry) const;

  EarlierTimes earlier;

 private:
  // The rows of one memory mode.
  struct Mode {
    std::vector<const Row*> timed;
    const Row* fastest = nullptr;
    bool has_mixed_kinds = false;
    Footing footing;
    ModeTotals totals;  // Empty unless it is searched by total time.
    // What the fastest kernel's total has beyond its kernel time. With it, the mode competes with that total,
    // and its rows keep the order of their kernels, as in a contest.
    double beyond_kernel_us = 0;

    bool add(const Row& row, By by);  // Returns whether the times of its other rows may have changed.
    void remove(const Row& row);
    bool settle(bool keeps_its_leader);
  };

  void rank(Results::value_type& entry);

  SearchSpace* space_;
  Results results_;
  std::multimap<double, const Results::value_type*> by_time_;
  std::map<std::string, Mode> modes_;
  std::set<Configuration> demanded_;
  NameSet variants_;  // Those that have a row.
  std::set<std::size_t> steps_;
  double seconds_ = 0;
};

}  // namespace warpsweep
