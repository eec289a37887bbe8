#include "analysis/estimate.hpp"

#include <cmath>

namespace warpsweep {

std::optional<Estimate> estimate_of(const Row& row, By by) {
  const std::optional<double> median = row.cost(by);
  if (!median || *median < 0 || !is_timed(row.status())) return std::nullopt;
  if (by == By::energy)
    return Estimate{*median, *median * (1 - energy_spread), *median * (1 + energy_spread)};
  const auto [low, high] = by == By::kernel ? std::array<ColumnName, 2>{"kernel_us_low", "kernel_us_high"}
                                            : std::array<ColumnName, 2>{"total_us_low", "total_us_high"};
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

void ModeTotals::add(const Row& row) {
  const double transfers_us = *row.cost(By::total) - *row.cost(By::kernel);
  transfers_.emplace_back(transfers_us, &row);
  if (typical_ != nullptr &&
      std::abs(*typical_->cost(By::total) - *typical_->cost(By::kernel) - transfers_us) >= rounding_us)
    typical_ = nullptr;
}

void ModeTotals::remove(const Row& row) {
  std::erase_if(transfers_, [&](const auto& each) { return each.second == &row; });
  typical_ = nullptr;
}

const Row& ModeTotals::typical() const {
  if (typical_ != nullptr) return *typical_;
  const auto middle = transfers_.begin() + (std::ssize(transfers_) - 1) / 2;
  std::ranges::nth_element(transfers_, middle, {}, [](const auto& each) { return each.first; });
  return *(typical_ = middle->second);
}

Estimate ModeTotals::of(const Row& row) const {
  if (row.has_measured_total()) return estimate_of(row, By::total).value();
  const Estimate own = estimate_of(row, By::kernel).value(),
                 total = estimate_of(typical(), By::total).value(),
                 kernel = estimate_of(typical(), By::kernel).value();
  return {total.median + (own.median - kernel.median), total.low + (own.low - kernel.low),
          total.high + (own.high - kernel.high)};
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
