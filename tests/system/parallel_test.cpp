#include "system/parallel.hpp"

#include <atomic>

#include "support/sandbox.hpp"

namespace warpsweep::test {

TEST_CASE("parallel: the ranges cover each index once, start at multiples of the grain, and may nest") {
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::size_t grain = 1 + random() % 40;
    std::vector<std::atomic<int>> visits(random() % 500);
    std::atomic<bool> aligned = true;
    parallel_ranges(visits.size(), grain, [&](std::size_t begin, std::size_t end) {
      if (begin % grain != 0) aligned = false;
      parallel_ranges(end - begin, 1, [&](std::size_t first, std::size_t last) {
        for (std::size_t i = first; i < last; ++i) ++visits[begin + i];
      });
    });
    REQUIRE(aligned.load());
    REQUIRE(std::ranges::all_of(visits, [](const std::atomic<int>& count) { return count == 1; }));
  }
}

}  // namespace warpsweep::test
