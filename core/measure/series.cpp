#include "measure/series.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <chrono>
#include <cmath>
#include <numeric>

namespace warpsweep {
namespace {

constexpr std::size_t min_samples_to_converge = 15;
constexpr double shortest_seconds = 0.005;
constexpr std::size_t min_samples = 3;
constexpr double finest_us = 0.05;  // CUDA events tick every 32 ns.

}  // namespace

std::optional<std::size_t> interval_rank(std::size_t count) {
  // The k-th smallest lies above the median if fewer than k samples fall below it. Start from the normal
  // approximation, a little high, and step down to the exact rank.
  const auto n = static_cast<double>(count);
  const boost::math::binomial below(n, 0.5);
  auto rank = static_cast<std::size_t>(std::max(n / 2 - 0.98 * std::sqrt(n) + 2, 0.0));
  for (rank = std::min(rank, count / 2); rank > 0; --rank) {
    if (cdf(below, static_cast<double>(rank - 1)) <= 0.025) return rank;
  }
  return std::nullopt;
}

Timing summarise(std::vector<double> samples_us, double precision) {
  std::ranges::sort(samples_us);
  const std::size_t count = samples_us.size();
  Timing timing;
  timing.samples = count;
  timing.minimum = samples_us.front();
  timing.median = (samples_us[(count - 1) / 2] + samples_us[count / 2]) / 2;
  timing.mean = std::accumulate(samples_us.begin(), samples_us.end(), 0.0) / static_cast<double>(count);
  if (const auto rank = interval_rank(count)) {
    const double low = samples_us[*rank - 1];
    const double high = samples_us[count - *rank];
    timing.low = low;
    timing.high = high;
    timing.converged =
        std::max(timing.median - low, high - timing.median) <= std::max(precision * timing.median, finest_us);
  }
  return timing;
}

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Timing run_series(const Settings& settings, const std::function<double(bool last)>& sample,
                  const std::function<double()>& now) {
  std::vector<double> samples;
  if (settings.samples != 0) {
    while (samples.size() + 1 < settings.samples) samples.push_back(sample(false));
  } else {
    const double start = now();
    for (std::size_t next_look = min_samples_to_converge;;) {
      samples.push_back(sample(false));
      const double spent = now() - start;
      if (samples.size() >= next_look && spent >= shortest_seconds) {
        const Timing timing = summarise(samples, settings.precision);
        if (timing.converged) {
          sample(true);  // For its check alone: counting it could widen the interval again.
          return timing;
        }
        next_look = samples.size() + 1 + samples.size() / 8;  // Each look sorts, so they grow rarer.
      }
      const double with_the_last = spent + spent / static_cast<double>(samples.size());
      if (samples.size() + 1 >= min_samples && with_the_last >= settings.max_time) break;
    }
  }
  samples.push_back(sample(true));
  return summarise(std::move(samples), settings.precision);
}

}  // namespace warpsweep
