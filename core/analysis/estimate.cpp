#include "analysis/estimate.hpp"

#include <array>
#include <cmath>

namespace warpsweep {

std::optional<Estimate> estimate_of(const Row& row, By by) {
  const std::optional<double> median = row.cost(by);
  if (!median || *median < 0 || !is_timed(row.status())) return std::nullopt;
  if (by == By::energy)
    return Estimate{*median, *median * (1 - energy_spread), *median * (1 + energy_spread)};
  const auto [low, high] = by == By::kernel ? std::array{"kernel_us_low", "kernel_us_high"}
                                            : std::array{"total_us_low", "total_us_high"};
  // Version 1.0 gave an interval of no width where a GPU's events tick too coarsely to tell its samples
  // apart.
  constexpr double coarse_tick_us = 1.024;
  if (row.on_gpu() && !row[low].empty() && row[low] == row[high] &&
      std::abs(std::remainder(*median, coarse_tick_us)) < 0.001)
    return Estimate{*median, std::max(*median - coarse_tick_us / 2, 0.0), *median + coarse_tick_us / 2};
  return Estimate{*median, row.number(low).value_or(*median * (1 - assumed_spread)),
                  row.number(high).value_or(*median * (1 + assumed_spread)), row[low].empty()};
}

bool differ(const Estimate& left, const Estimate& right) {
  return std::max(left.low - right.high, right.low - left.high) > tie_microseconds;
}

std::vector<Caveat> one_sided_disturbances(const Row& slower, const Row& faster, By by) {
  std::vector<Caveat> found;
  for (const Caveat caveat : disturbances) {
    // On a GPU row, a busy host has slowed only the copies.
    if (caveat == Caveat::busy_host && slower.on_gpu() && by != By::total) continue;
    if (slower.has(caveat) && !faster.has(caveat)) found.push_back(caveat);
  }
  return found;
}

}  // namespace warpsweep
