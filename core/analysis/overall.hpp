// Finds the one configuration that an application could use for all problems of a plugin.
#pragma once

#include "analysis/axes.hpp"
#include "analysis/best.hpp"

namespace warpsweep {

// The best single configuration for one plugin, GPU model and cache state, and by kernel time or energy also
// for one memory mode. Among the configurations that were timed on the most problems, it is the one whose
// worst slowdown is least. A configuration that went wrong for one of the problems is never chosen.
struct Overall {
  struct Part {
    const Contest* contest;
    std::optional<std::size_t> place;  // Among its ranks, unless the choice has no time for this problem.
  };

  const Row* example = nullptr;  // A row that has the chosen configuration.
  std::vector<Part> parts;
};

std::vector<Overall> find_overall(const Rows& rows, const std::vector<Contest>& contests, const Axes& axes);

}  // namespace warpsweep
