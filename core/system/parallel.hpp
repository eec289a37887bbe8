#pragma once

#include <cstddef>
#include <functional>

namespace warpsweep {

unsigned parallel_threads();

// Calls `body(begin, end)` on all cores, on ranges that cover [0, count) and start at multiples of `grain`.
// The body must not throw.
void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& body);

}  // namespace warpsweep
