#include "system/parallel.hpp"

#include <omp.h>

#include <algorithm>

namespace warpsweep {

unsigned parallel_threads() { return static_cast<unsigned>(omp_get_max_threads()); }

void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& body) {
  if (count == 0) return;
  const auto divide_up = [](std::size_t whole, std::size_t part) { return (whole - 1) / part + 1; };
  // A few ranges a thread, so that a core which is late or slow holds up little.
  grain = std::max<std::size_t>(grain, 1);
  const std::size_t length = grain * divide_up(divide_up(count, grain), std::size_t{4} * parallel_threads());
  const std::size_t ranges = divide_up(count, length);
  if (ranges == 1) {
    body(0, count);
    return;
  }
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < ranges; ++i) body(i * length, std::min(count, (i + 1) * length));
}

}  // namespace warpsweep
