// The times of many configurations on many problems, as a cover is chosen from them.
#pragma once

#include "analysis/best.hpp"

namespace warpsweep {

// The problems that one set of configurations must serve. They are the contests of one plugin, GPU model and
// cache state, and by kernel time or energy also of one memory mode.
struct Workload {
  struct Time {
    std::uint32_t problem;
    std::uint32_t place;  // Among the ranks of that problem's contest.
    double slowdown;      // Over that problem's winner.
  };

  struct Candidate {
    const Row* example;  // A row that has this configuration.
    // It lacks any problem for which the configuration was wrong with another seed, cache state or GPU.
    std::vector<Time> times;
    std::vector<std::uint32_t> without_time;  // The other problems for which it has a row.
    bool has_gone_wrong = false;
    // It has gone wrong where another has not. So it has a limit that the rules do not state, and can be
    // trusted only with the problems that it has passed.
    bool is_suspect = false;
  };

  std::vector<const Contest*> problems;
  // What a slowdown of each problem counts. With weights, that is its part in the application's time.
  std::vector<double> shares;
  bool has_weights = false;
  std::vector<Candidate> candidates;

  // Without weights, the square makes one large slowdown count for more than many small ones.
  double cost_of(double slowdown) const {
    const double excess = std::min(slowdown - 1, 50.0);
    return has_weights ? slowdown : 1 + excess + 4 * excess * excess;
  }
  const Row& row_of(const Time& time) const { return *problems[time.problem]->ranks[time.place].row; }
};

std::vector<Workload> workloads_of(const Rows& rows, std::span<const Contest> contests, const Axes& axes);

// It is equal for two rows just if they have the same configuration.
std::string configuration_key(const Row& row, const Strings& tuning_columns);

}  // namespace warpsweep
