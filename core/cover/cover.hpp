// Chooses a few configurations that together serve all problems of a workload.
//
// A cover serves as many problems as it can. Among those that do, it has the least total time if the problems
// have weights, and otherwise the least mean of Workload::cost_of(). A cover of one has no other
// configuration to fall back on, so it never takes one that has gone wrong anywhere, and without weights it
// goes by its worst slowdown.
#pragma once

#include "cover/workload.hpp"

namespace warpsweep {

struct Cover {
  // One of the chosen configurations on one problem.
  struct Option {
    std::size_t choice;  // Its place in `chosen`.
    Workload::Time time;
  };

  const Workload* workload;
  std::vector<const Workload::Candidate*> chosen;  // It may be short, if more would gain nothing.

  // For each problem, the fastest first. The first serves it.
  std::vector<std::vector<Option>> options() const;
};

// It knows nothing of the problems that are `held_out`.
Cover choose_cover(const Workload& workload, std::size_t count, std::span<const std::size_t> held_out = {});
// The cover that has every problem's fastest configuration.
Cover all_winners(const Workload& workload);

// A configuration that has no row for a problem.
struct Gap {
  const Workload::Candidate* candidate;
  std::size_t problem;
};

// The rows that are missing before this cover of up to `count` can be trusted to be near the best. They are
// those of its own configurations, and of others that lead somewhere. The rules may forbid some of them.
std::vector<Gap> gaps_of(const Cover& cover, std::size_t count);

}  // namespace warpsweep
