#pragma once

#include "benchmarks/scoreboard.hpp"

namespace warpsweep::test {

// The kernel times of a family's variants on some problems.
class Race {
 public:
  Race(const std::string& plugin, const std::string& axes)
      : rows_(timed(fmt::format(
            "plugin: {}\nmeasure: {{transfers: false, max_time: 100ms, timeout: 8s}}\naxes: {{{}}}", plugin,
            axes))) {}

  Row best(const char* variant, Cells cells = {}) const {
    cells["variant"] = variant;
    return fastest(rows_, cells);
  }

 private:
  Rows rows_;
};

inline const std::string usual_blocks = "block: [128, 256, 512, 1024], ";

}  // namespace warpsweep::test
