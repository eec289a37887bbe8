#include "worker/timing/timers.hpp"

namespace warpsweep {

ClockWatch::ClockWatch(double peak_mhz)
    : standard_([this] { return spin(1'000'000).mhz; }, peak_mhz),
      sags_([this] { return spin(static_cast<std::uint64_t>(1e9 * SagWatch::look_seconds)).mhz; },
            standard_.mhz()),
      tick_us_(static_cast<double>(flags_.get()->shortest_step_ns) / 1e3) {}

// A heavy kernel makes the clock dip while it runs, even on a rested card, and that is part of its time. Such
// a dip is over within microseconds, while the power limit holds the clock down for many milliseconds.
void ClockWatch::queue_reading(cudaStream_t stream, bool awaits_full_clock) {
  const double awaited_mhz = awaits_full_clock ? standard_.least_full_mhz() : 0;
  queue_clock_reading(flags_.get(),
                      {.duration_ns = 5'000, .awaited_mhz = awaited_mhz, .patience_ns = 200'000}, stream);
}

void ClockWatch::add_reading_to(Reading& reading) {
  reading.sm_mhz = latest_mhz();
  standard_.judge(reading);
}

const TimerFlags& ClockWatch::spin(std::uint64_t duration_ns) {
  queue_clock_reading(flags_.get(), {duration_ns}, worker_stream());
  CUDA_CHECK(cudaStreamSynchronize(worker_stream()));
  return *flags_.get();
}

// The GPU runs processes in turns of about 2 ms. While another one computes, even an empty kernel waits for
// its turn, which costs little to find out. A slow host would look the same, so a suspicion is confirmed on
// the GPU, by a kernel that spins for several turns and sees the time jump.
void NeighbourWatch::look() {
  constexpr double seconds_between_looks = 0.02, suspicious_us = 200;
  constexpr std::uint64_t several_turns_ns = 6'000'000, shortest_turn_ns = 50'000;
  if (!saw_one_ && confirmations_left_ > 0 && microseconds_of([this] { clock_->spin(0); }) > suspicious_us) {
    --confirmations_left_;
    saw_one_ = clock_->spin(several_turns_ns).longest_step_ns > shortest_turn_ns;
  }
  next_look_ = steady_seconds() + seconds_between_looks;
}

void NeighbourWatch::look_now_and_then() {
  if (steady_seconds() >= next_look_) look();
}

bool NeighbourWatch::saw_one() {
  confirmations_left_ = 1;
  look();
  return saw_one_;
}

Timing Timers::series(const Settings& settings, const Sampler& sample, StoppingRule rule,
                      std::size_t launches) {
  wait_until_freed_memory_is_wiped();
  CUDA_CHECK(cudaDeviceSynchronize());
  NeighbourWatch neighbours(clock);
  double sag_seconds = std::min(rule.sag_seconds, settings.max_time / 2);
  const auto watched = [&] {
    neighbours.look_now_and_then();
    clock.wait_out_sag(sag_seconds);
    return sample();
  };
  Timing timing = run_series(settings, watched, {clock.tick_us() / static_cast<double>(launches)}, rule);
  timing.shared_gpu = neighbours.saw_one();
  return timing;
}

Timing Timers::series(const Settings& settings, Steps steps, bool watches_clock) {
  if (watches_clock) steps.after = [this] { clock.queue_reading(worker_stream()); };
  const auto series_with = [&](Stopwatch& stopwatch) {
    Timing timing = series(settings, [&] {
      Reading reading = stopwatch.time(steps);
      if (watches_clock) clock.add_reading_to(reading);
      return reading;
    });
    timing.ungated = stopwatch.counts_the_host();
    return timing;
  };
  try {
    return series_with(gated.rewound());
  } catch (const GateGaveUp&) {
    return series_with(ungated);
  }
}

}  // namespace warpsweep
