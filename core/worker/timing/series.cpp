#include "worker/timing/series.hpp"

#include <boost/math/distributions/binomial.hpp>
#include <cmath>

#include "system/parallel.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t min_samples = 3;
constexpr double rest_per_launch = 3;
constexpr double shortest_rest_seconds = 100e-6;  // A sleep cannot be shorter.

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// In some processes a short launch reads one of two times, about 0.3 us apart and about equally often. The
// median then lies in the gap, and thousands of samples would not narrow its interval.
double finest_for(const StoppingRule& rule, std::size_t samples) {
  return rule.finest_us * (samples < 100 ? 1 : 6);
}

// A launch starts anywhere within a tick, so a time between two ticks reads as the one or the other in
// proportion. Spreading the samples that read alike evenly over their tick lets the median move between ticks
// too.
void spread_over_ticks(std::vector<double>& sorted_us, double tick_us) {
  for (auto first = sorted_us.begin(); first != sorted_us.end();) {
    const auto last = std::upper_bound(first, sorted_us.end(), *first + tick_us / 4);
    const double count = static_cast<double>(last - first);
    for (auto each = first; each != last; ++each)
      *each = std::max(*each + tick_us * ((static_cast<double>(each - first) + 0.5) / count - 0.5), 0.0);
    first = last;
  }
  std::ranges::sort(sorted_us);
}

// How far the interval reaches from the median, on its longer side.
double reach_of(const Timing& timing) {
  return std::max(timing.median - timing.low.value_or(0), timing.high.value_or(HUGE_VAL) - timing.median);
}

// A sample at a lowered clock counts as slower only if it is over 1.5 times the cutoff.
bool is_clearly_slower(std::span<const Reading> readings, double cutoff_us) {
  return std::ranges::all_of(
      readings, [&](const Reading& each) { return each.us > cutoff_us * (each.low_clock ? 1.5 : 1); });
}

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

Timing summarise(std::vector<double> samples_us, double precision, double tick_us, double finest_us) {
  std::ranges::sort(samples_us);
  const std::size_t count = samples_us.size();
  Timing timing{.minimum = samples_us.front(), .samples = count};
  timing.mean = std::accumulate(samples_us.begin(), samples_us.end(), 0.0) / static_cast<double>(count);
  if (tick_us > 0) spread_over_ticks(samples_us, tick_us);
  timing.median = (samples_us[(count - 1) / 2] + samples_us[count / 2]) / 2;
  if (const auto rank = interval_rank(count)) {
    const double low = samples_us[*rank - 1], high = samples_us[count - *rank];
    // Nothing shows that launches really start anywhere within a tick, so the interval is never narrower than
    // one.
    timing.low = std::max(std::min(low, timing.median - tick_us / 2), 0.0);
    timing.high = std::max(high, timing.median + tick_us / 2);
    timing.converged = reach_of(timing) <= std::max(precision * timing.median, finest_us);
  }
  return timing;
}

Timing Series::timing_of(std::span<const Reading> kept) const {
  Timing timing =
      summarise(each_of(kept, &Reading::us), settings_.precision, tick_us_, finest_for(rule_, kept.size()));
  timing.host_us = median_of(each_of(kept, &Reading::host_us));
  timing.sm_mhz = median_of(each_of(kept, &Reading::sm_mhz));
  timing.throttled = 2 * std::ranges::count(kept, true, &Reading::low_clock) >= std::ssize(kept);
  return timing;
}

// A few samples at the full clock, from before the load lowered it, are not the point's time.
Timing Series::timing_when_time_is_up() const {
  if (settings_.samples != 0) return timing_of(std::span(all_).last(settings_.samples));
  const std::size_t enough = std::clamp((all_.size() + 1) / 2, min_samples, StoppingRule().samples);
  return timing_of(at_full_clock_.size() >= enough ? at_full_clock_ : all_);
}

// The medians of ten runs spread over about twice the reach of one run's interval.
bool Series::is_worth_refining(const Timing& timing) const {
  return worked_us_ < rule_.refining_us &&
         reach_of(timing) > std::max(settings_.precision / 3 * timing.median, 2.5 * rule_.finest_us);
}

std::optional<Timing> Series::add(const Reading& reading, double seconds) {
  if (reading.has_new_standard) all_.clear(), at_full_clock_.clear(), converged_.reset(), next_look_ = 0;
  all_.push_back(reading);
  const double busy_us = std::max(reading.us, reading.busy_us);
  worked_us_ += busy_us;
  if (!reading.low_clock) at_full_clock_.push_back(reading);
  if (rule_.cutoff_us && all_.size() >= min_samples && is_clearly_slower(all_, *rule_.cutoff_us)) {
    Timing timing = timing_of(all_);
    timing.converged = false;
    timing.stopped_early = true;
    return timing;
  }
  const std::size_t fixed = settings_.samples, kept = at_full_clock_.size();
  if (fixed != 0 && kept == fixed) return timing_of(at_full_clock_);
  if (fixed == 0 && kept >= std::max(next_look_, rule_.samples) && seconds >= rule_.seconds) {
    if (const Timing timing = timing_of(at_full_clock_); timing.converged) converged_ = timing;
    next_look_ = kept + 1 + kept / 8;  // Each look sorts, so they grow rarer.
  }
  const double left = settings_.max_time - seconds;
  if (converged_ && (left <= 0 || !is_worth_refining(*converged_))) return converged_;
  if (left <= 0 && all_.size() >= (fixed != 0 ? fixed : min_samples)) return timing_when_time_is_up();
  // The rest leaves time for the launch that follows it.
  const double busy = busy_us / 1e6;
  const double rest =
      std::min((kept != all_.size() ? rest_per_launch : rule_.rest_per_launch) * busy, left - busy);
  rest_seconds_ = rest >= shortest_rest_seconds ? rest : 0;
  return std::nullopt;
}

Timing run_series(const Settings& settings, const Sampler& sample, const SeriesClock& clock,
                  StoppingRule rule) {
  Series series(settings, clock.tick_us, rule);
  for (const double start = clock.now();;) {
    const Reading reading = sample();
    if (const std::optional<Timing> timing = series.add(reading, clock.now() - start)) return *timing;
    if (series.rest_seconds() > 0) clock.sleep(series.rest_seconds());
  }
}

Timing run_host_series(const Settings& settings, const Sampler& sample, const SeriesClock& clock,
                       StoppingRule rule) {
  constexpr double tolerated_share = 0.25;
  // Any machine is busy for a few milliseconds now and then, so a short series gets a second try.
  constexpr double short_seconds = 0.1;
  for (bool is_last_try = false;; is_last_try = true) {
    const double start = clock.now();
    const CoreWatch cores;
    Timing timing = run_series(settings, sample, clock, rule);
    const double share = cores.share_lost();
    if (share > tolerated_share) timing.cores_lost = share;
    if (timing.cores_lost == 0 || is_last_try ||
        clock.now() - start > std::min(short_seconds, settings.max_time / 2))
      return timing;
  }
}

}  // namespace warpsweep
