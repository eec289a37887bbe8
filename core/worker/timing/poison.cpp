// For a cold or clean cache with the outputs on the device, each sample starts from poisoned outputs, and a
// comparison with the reference is queued after its stop event. A CPU variant with small outputs is treated
// alike. Elsewhere, poison or a check between samples would change what the cache holds or cost too much, so
// further launches are checked after the series. If those take far longer than the samples did, the variant
// has been using the last launch's answer, and the series is taken again with poison.
#include "worker/gpu/quiet_host.hpp"
#include "worker/timing/policy.hpp"

namespace warpsweep {
namespace {

Care usual_care(const Subject::Situation& situation) {
  constexpr std::size_t small_output_bytes = 64 << 10;
  const bool poisons = situation.on_gpu ? situation.outputs_on_device && situation.cache != Cache::warm
                                        : situation.output_bytes <= small_output_bytes;
  if (!poisons) return Care::none;
  return situation.can_check_in_passing ? Care::poisoned_and_checked : Care::poisoned;
}

}  // namespace

Sampling::Sampling(Subject& subject) : subject_(&subject), care_(usual_care(subject.situation())) {}

Timing Sampling::series(Stopwatch& stopwatch) {
  std::optional<QuietHost> quiet;
  if (stopwatch.counts_the_host() || !subject_->situation().all_on_device) quiet.emplace();
  const double start = steady_seconds();
  const Timing timing = subject_->series(stopwatch, care_);
  if (care_ == Care::poisoned_and_checked) return timing;
  const double checked_us = check_more_launches(stopwatch, timing, steady_seconds() - start);
  const auto is_far_below_checked = [&](double us) { return checked_us > 2 * us + 2; };
  // Poisoning also evicts the inputs from L2, which may be why the launch was slower. Rewriting the outputs
  // evicts as much, but keeps the old answer in place.
  if (care_ == Care::poisoned || !is_far_below_checked(timing.median) ||
      !is_far_below_checked(subject_->time_after_rewriting(stopwatch)))
    return timing;

  // One slow launch may be chance, so the first series stands unless a whole series with poison is slow too.
  const Timing poisoned = subject_->series(stopwatch, Care::poisoned);
  subject_->verify(false);
  if (poisoned.median <= 2 * timing.median) return timing;
  care_ = Care::poisoned;
  unpoisoned_us = timing.median;
  return poisoned;
}

// Checks launches for about as long as the series took. Returns the shortest of their times.
double Sampling::check_more_launches(Stopwatch& stopwatch, const Timing& timing, double seconds) {
  constexpr double cache_matters_below_us = 10'000;
  constexpr std::uint64_t max_checks = 64;
  double shortest = std::numeric_limits<double>::max();
  const double end = steady_seconds() + seconds;
  for (std::uint64_t count = 1;; ++count) {
    // A check has just been through the cache, which the samples found as the last launch had left it.
    if (care_ == Care::none && timing.median < cache_matters_below_us && count > 1)
      subject_->sample(stopwatch, Care::none);
    shortest = std::min(shortest, subject_->sample(stopwatch, Care::poisoned).us);
    const bool is_last = count == std::min(timing.samples, max_checks) || steady_seconds() > end;
    if (is_last || !subject_->verify(true)) break;
  }
  subject_->verify(false);
  return shortest;
}

bool Sampling::outlasts(const Timing& timing) {
  constexpr double latency_us = 100;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const Reading whole = subject_->sample(subject_->ungated(), std::min(care_, Care::poisoned));
    if (whole.us - whole.host_us < 1.25 * timing.median + latency_us) return false;
  }
  return true;
}

}  // namespace warpsweep
