// The stopping rule: how many samples a timing takes, and which of them count.
//
// A GPU under steady load lowers its clock to stay within its power limit, so a point's time would depend on
// what ran before it. A sample that ran at a lowered clock is therefore set aside, and from then on the GPU
// rests after each launch. A series that never sees a lowered clock never rests.
#pragma once

#include <span>

#include "model/clock.hpp"
#include "model/settings.hpp"

namespace warpsweep {

// One sample: the time of a launch.
struct Reading {
  double us = 0;
  double host_us = 0;  // How long the host took to queue it.
  double sm_mhz = 0;
  bool low_clock = false;
  bool has_new_standard = false;  // What counts as the full clock has changed since the sample before.
  double busy_us = 0;             // How long the GPU has worked for it, if that is more than `us`.
};

// The least that a series does before it believes its interval, and how gently.
struct StoppingRule {
  std::size_t samples = 15;
  double seconds = 0.005;
  double finest_us = 0.05;     // An interval that reaches no further either side is narrow enough.
  double rest_per_launch = 0;  // The GPU rests for so many times its work even before the clock has dropped.
  double refining_us = 0;      // Until the GPU has worked for so long, the series aims at a finer interval.
  double sag_seconds = 0;      // How long the series may wait, in all, for a sagging clock; see SagWatch.
  std::optional<double> cutoff_us;  // The series ends early if its first few samples are all slower.
};

// The samples of a series that count, in microseconds.
struct Timing {
  double median = 0, minimum = 0, mean = 0;
  std::optional<double> low, high;  // Bound the median at 95%. Six samples are the fewest that can.
  std::uint64_t samples = 0;
  bool converged = false;
  bool stopped_early = false;      // It was clearly slower than the cutoff.
  double host_us = 0, sm_mhz = 0;  // Medians.
  bool throttled = false;          // Most of the samples ran at a lowered clock, despite rests.
  bool ungated = false;            // No gate could hold the work back, so the host's queuing is in the time.
  bool shared_gpu = false;         // Another process computed on the GPU meanwhile.
  double cores_lost = 0;           // Set if other work took the host's cores; see CoreWatch.
};

// The largest k for which the k-th smallest and the k-th largest of `count` samples bound the median at 95%,
// whatever their distribution. There is none below six samples.
std::optional<std::size_t> interval_rank(std::size_t count);

// `tick_us` is the step of the clock that took the samples, or zero. An interval that reaches no further than
// `finest_us` either side is narrow enough for any precision.
Timing summarise(std::vector<double> samples_us, double precision, double tick_us = 0, double finest_us = 0);

// It is fed readings until the rule is met. So its caller decides what is measured in between, and can
// interleave two.
class Series {
 public:
  Series(Settings settings, double tick_us, StoppingRule rule = {})
      : settings_(std::move(settings)), tick_us_(tick_us), rule_(rule) {}

  // `seconds` is how long the series has taken with this reading. Returns the timing once it is complete.
  std::optional<Timing> add(const Reading& reading, double seconds);
  // How long the GPU is to rest before the next launch.
  double rest_seconds() const { return rest_seconds_; }

 private:
  Timing timing_of(std::span<const Reading> kept) const;
  Timing timing_when_time_is_up() const;
  bool is_worth_refining(const Timing& timing) const;

  Settings settings_;
  double tick_us_;
  StoppingRule rule_;
  std::vector<Reading> all_, at_full_clock_;
  std::optional<Timing> converged_;  // The latest timing that converged, kept while it is refined.
  std::size_t next_look_ = 0;
  double rest_seconds_ = 0, worked_us_ = 0;
};

// Tests replace the host's clock with one of their own.
struct SeriesClock {
  double tick_us = 0;
  std::function<double()> now = steady_seconds;
  std::function<void(double)> sleep = sleep_seconds;
};

using Sampler = std::function<Reading()>;

// Feeds one series, and rests as it asks.
Timing run_series(const Settings& settings, const Sampler& sample, const SeriesClock& clock = {},
                  StoppingRule rule = {});
// The same for samples that the host's cores work on.
Timing run_host_series(const Settings& settings, const Sampler& sample, const SeriesClock& clock = {},
                       StoppingRule rule = {});

}  // namespace warpsweep
