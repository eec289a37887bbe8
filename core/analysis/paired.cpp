#include "analysis/paired.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace warpsweep {
namespace {

constexpr std::size_t least_pairs_to_judge = 4, least_pairs_to_trim = 8;

// The trimmed mean of the ratios' logarithms, with Tukey and McLaughlin's standard error. A pair that
// something has disturbed would otherwise widen the interval for good.
struct LogRatio {
  explicit LogRatio(const std::vector<std::array<double, 2>>& pairs) {
    std::vector<double> values = each_of(
        pairs, [](const auto& pair) { return std::log(std::max(pair[1], 1e-3) / std::max(pair[0], 1e-3)); });
    std::ranges::sort(values);
    const std::size_t cut = values.size() < least_pairs_to_trim ? 0 : values.size() / 5;
    const std::span inner = std::span(values).subspan(cut, values.size() - 2 * cut);
    kept = static_cast<double>(inner.size());
    mean = std::accumulate(inner.begin(), inner.end(), 0.0) / kept;
    for (double& value : values) value = std::clamp(value, inner.front(), inner.back());
    const double centre =
        std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    for (const double value : values) squares += (value - centre) * (value - centre);
  }

  // How far the mean lies to one side of the truth with this probability. It needs two pairs.
  double reach(double tail) const {
    return quantile(complement(boost::math::students_t(kept - 1), tail)) *
           std::sqrt(squares / (kept * (kept - 1)));
  }

  double kept = 0, mean = 0, squares = 0;
};

}  // namespace

double PairedTimes::median_of(std::size_t side) const {
  std::vector<double> times = each_of(pairs_, [&](const auto& pair) { return pair.at(side); });
  std::ranges::sort(times);
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

Estimate PairedTimes::ratio() const {
  const LogRatio log(pairs_);
  const double reach = size() == 1 ? assumed_spread : log.reach(0.025);
  return {std::exp(log.mean), std::exp(log.mean - reach), std::exp(log.mean + reach), size() == 1};
}

PairedTimes::Finding PairedTimes::finding(double threshold, std::size_t points) const {
  if (size() < least_pairs_to_judge) return Finding::unclear;
  const LogRatio log(pairs_);
  const double margin = std::log1p(threshold), change = std::abs(log.mean);
  if (change > std::max(margin, log.reach(1e-4 / static_cast<double>(points))))
    return log.mean > 0 ? Finding::slower : Finding::faster;
  return change + log.reach(0.025) <= margin ? Finding::same : Finding::unclear;
}

}  // namespace warpsweep
