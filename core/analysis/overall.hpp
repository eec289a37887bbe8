// Finds the one configuration that an application could use for all problems of a plugin.
#pragma once

#include "analysis/axes.hpp"
#include "analysis/best.hpp"

namespace warpsweep {

// Among the contests of one plugin, GPU model and cache state; by kernel time, also of one memory mode. The
// choice has a time in as many of them as any configuration has, and of those its worst slowdown is least. A
// configuration that went wrong for one of the problems is never chosen.
struct Overall {
  struct Part {
    const Contest* contest;
    std::optional<std::size_t> place;  // Among its placings, unless the choice has no time for this problem.
  };

  const Row* example = nullptr;  // A row that has the chosen configuration.
  std::vector<Part> parts;
};

std::vector<Overall> find_overall(const Rows& rows, const std::vector<Contest>& contests, const Axes& axes);

}  // namespace warpsweep
