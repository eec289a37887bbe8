#include "analysis/estimate.hpp"

#include <cmath>

namespace warpsweep {
namespace {

constexpr double least_shift_us = 0.03, steady_shift = 0.003, sustained_shift = 0.01;

double shift_of(TimeKind kind, double median_us) {
  if (kind == TimeKind::single) return tie_microseconds;
  return std::max(least_shift_us, (kind == TimeKind::steady ? steady_shift : sustained_shift) * median_us);
}

using TimeColumns = std::array<ColumnName, 3>;

std::optional<Estimate> time_in(const Row& row, const TimeColumns& columns, TimeKind kind) {
  const auto [middle, low, high] = columns;
  const std::optional<double> median = row.number(middle);
  if (!median || *median < 0 || !is_timed(row.status())) return std::nullopt;
  // Version 1.0 gave an interval of no width where a GPU's events tick too coarsely to tell its samples
  // apart.
  constexpr double coarse_tick_us = 1.024;
  if (row.on_gpu() && kind == TimeKind::single && !row[low].empty() && row[low] == row[high] &&
      std::abs(std::remainder(*median, coarse_tick_us)) < 0.001)
    return Estimate{*median, std::max(*median - coarse_tick_us / 2, 0.0), *median + coarse_tick_us / 2};
  return Estimate{*median, row.number(low).value_or(*median * (1 - assumed_spread)),
                  row.number(high).value_or(*median * (1 + assumed_spread)), row[low].empty(),
                  shift_of(kind, *median)};
}

double transfers_us(const Row& row) { return *row.cost(By::total) - single_estimate_of(row).value().median; }

}  // namespace

std::optional<Estimate> estimate_of(const Row& row, By by) {
  if (by == By::kernel)
    return time_in(row, {"kernel_us", "kernel_us_low", "kernel_us_high"}, row.time_kind());
  if (by == By::total) return time_in(row, {"total_us", "total_us_low", "total_us_high"}, TimeKind::single);
  const std::optional<double> energy = row.cost(by);
  if (!energy || *energy < 0 || !is_timed(row.status())) return std::nullopt;
  return Estimate{*energy, *energy * (1 - energy_spread), *energy * (1 + energy_spread)};
}

std::optional<Estimate> single_estimate_of(const Row& row) {
  const std::optional<Estimate> single =
      row.time_kind() == TimeKind::single
          ? std::nullopt
          : time_in(row, {"single_us", "single_us_low", "single_us_high"}, TimeKind::single);
  return single ? single : estimate_of(row, By::kernel);
}

std::string tie_margins() {
  return fmt::format("{} µs or {:g}% for steady times, {:g}% for sustained ones, and {} µs for all others",
                     least_shift_us, 100 * steady_shift, 100 * sustained_shift, tie_microseconds);
}

bool differ(const Estimate& left, const Estimate& right) {
  return std::max(left.low - right.high, right.low - left.high) > std::max(left.shift, right.shift);
}

void ModeTotals::add(const Row& row) {
  const double own_us = transfers_.emplace_back(transfers_us(row), &row).first;
  if (typical_ != nullptr && std::abs(transfers_us(*typical_) - own_us) >= rounding_us) typical_ = nullptr;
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
  const Estimate own = single_estimate_of(row).value(), total = estimate_of(typical(), By::total).value(),
                 kernel = single_estimate_of(typical()).value();
  return {total.median + (own.median - kernel.median), total.low + (own.low - kernel.low),
          total.high + (own.high - kernel.high)};
}

double clock_ratio(const Row& row, const Row& other) {
  constexpr double least_ratio = 1.03;  // Samples count from 97% of the full clock on.
  const auto mhz_of = [](const Row& each) {
    const bool is_accounted_for = each.has(Caveat::throttled) || each.time_kind() == TimeKind::sustained;
    return is_accounted_for ? 0 : each.number("sm_mhz").value_or(0);
  };
  const double own = mhz_of(row), theirs = mhz_of(other);
  const auto [low, high] = std::minmax(own, theirs);
  return low > 0 && high > least_ratio * low && row["device"] == other["device"] ? own / theirs : 1;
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
