#pragma once

#include <cstddef>

namespace warpsweep {

// A stretch of a plan: number `index`, from 0, of the `count` that cover it.
struct Shard {
  std::size_t index = 0, count = 1;
  std::size_t first = 0, points = 0;
  std::size_t plan_points = 0;
};

}  // namespace warpsweep
