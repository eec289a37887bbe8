#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

namespace warpsweep {

// first, first + 1, and so on.
inline std::vector<std::size_t> indices(std::size_t first, std::size_t count) {
  std::vector<std::size_t> all(count);
  std::iota(all.begin(), all.end(), first);
  return all;
}

}  // namespace warpsweep
