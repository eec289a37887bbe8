#include "worker/gpu/timer.hpp"

#include <algorithm>
#include <atomic>

#include "worker/gpu/kernels.hpp"

namespace warpsweep {
namespace {

constexpr double max_gate_timeout_seconds = 2;
// A short reading is within 1% of the truth, and the power limit lowers the clock by 8% or more at once.
constexpr double full_clock_share = 0.97;

double microseconds_of(const Action& action) {
  const double start = steady_seconds();
  action();
  return (steady_seconds() - start) * 1e6;
}

}  // namespace

Timer::Timer(double peak_mhz) : flags_(Place::pinned, sizeof(TimerFlags)) {
  set_bytes(flags_.region(), std::byte{0});
  // An idle GPU runs slowly. One that is capped never reaches its peak, so the wait has an end.
  for (int milliseconds = 0; milliseconds < 100 && warm_mhz_ < 0.98 * peak_mhz; ++milliseconds) {
    spin(1'000'000);
    warm_mhz_ = flags()->mhz;
  }
  tick_us_ = static_cast<double>(flags()->shortest_step_ns) / 1e3;
}

Reading Timer::gated(const Steps& steps, Gate& gate) {
  // The first attempt may fail because the work is slow to queue, or because the host lost its core.
  for (int attempt = 0; attempt < 2; ++attempt) {
    steps.before();
    close_gate(gate.stream, gate.timeout_seconds);
    CUDA_CHECK(cudaEventRecord(start_.get(), gate.stream));
    const double host_us = microseconds_of(steps.work);
    CUDA_CHECK(cudaEventRecord(stop_.get(), gate.stream));
    steps.after();
    if (open_gate()) return {elapsed_us(), host_us};
    gate.timeout_seconds = std::min(gate.timeout_seconds + 2 * host_us / 1e6, max_gate_timeout_seconds);
  }
  throw GateGaveUp{};
}

Reading Timer::ungated(const Steps& steps) {
  steps.before();
  CUDA_CHECK(cudaEventRecord(start_.get(), worker_stream()));
  // Work on another stream would not wait for the event, so the host does.
  CUDA_CHECK(cudaEventSynchronize(start_.get()));
  const double host_us = microseconds_of(steps.work);
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaEventRecord(stop_.get(), worker_stream()));
  steps.after();
  CUDA_CHECK(cudaDeviceSynchronize());
  return {elapsed_us(), host_us};
}

bool Timer::hold(const Action& work, const Gate& gate, double seconds) {
  close_gate(gate.stream, 2 * (gate.timeout_seconds + seconds));
  work();
  sleep_seconds(seconds);
  return open_gate();
}

// A heavy kernel makes the clock dip while it runs, even on a rested card, and that is part of its time. Such
// a dip is over within microseconds, while the power limit holds the clock down for many milliseconds.
void Timer::queue_clock_reading(cudaStream_t stream) {
  warpsweep::queue_clock_reading(
      flags(), {.duration_ns = 5'000, .awaited_mhz = full_clock_share * warm_mhz_, .patience_ns = 200'000},
      stream);
}

void Timer::add_clock(Reading& reading) const {
  reading.sm_mhz = flags()->mhz;
  reading.low_clock = reading.sm_mhz < full_clock_share * warm_mhz_;
}

// The GPU runs processes in turns of about 2 ms. While another one computes, even an empty kernel waits for
// its turn, which costs little to find out. A slow host would look the same, so a suspicion is confirmed on
// the GPU, by a kernel that spins for several turns and sees the time jump.
Timing Timer::series(const Settings& settings, const Sampler& sample, std::optional<double> cutoff_us) {
  constexpr double seconds_between_looks = 0.02, suspicious_us = 200;
  constexpr std::uint64_t several_turns_ns = 6'000'000, shortest_turn_ns = 50'000;
  bool shared = false;
  int confirmations_left = 4;
  double next_look = 0;
  const auto look = [&] {
    if (!shared && confirmations_left > 0 && microseconds_of([this] { spin(0); }) > suspicious_us) {
      --confirmations_left;
      spin(several_turns_ns);
      shared = flags()->longest_step_ns > shortest_turn_ns;
    }
    next_look = steady_seconds() + seconds_between_looks;
  };
  wait_until_freed_memory_is_wiped();
  CUDA_CHECK(cudaDeviceSynchronize());
  const auto watched = [&] {
    if (steady_seconds() >= next_look) look();
    return sample();
  };
  Timing timing = run_series(settings, watched, {tick_us_}, cutoff_us);
  confirmations_left = 1;
  look();
  timing.shared_gpu = shared;
  return timing;
}

Timing Timer::series(const Settings& settings, Steps steps, bool watches_clock) {
  if (watches_clock) steps.after = [this] { queue_clock_reading(worker_stream()); };
  const auto with_clock = [&](Reading reading) {
    if (watches_clock) add_clock(reading);
    return reading;
  };
  try {
    Gate gate;
    return series(settings, [&] { return with_clock(gated(steps, gate)); });
  } catch (const GateGaveUp&) {
    Timing timing = series(settings, [&] { return with_clock(ungated(steps)); });
    timing.ungated = true;
    return timing;
  }
}

void Timer::spin(std::uint64_t duration_ns) {
  warpsweep::queue_clock_reading(flags(), {duration_ns}, worker_stream());
  CUDA_CHECK(cudaStreamSynchronize(worker_stream()));
}

void Timer::close_gate(cudaStream_t stream, double timeout_seconds) {
  if (stream != worker_stream()) CUDA_CHECK(cudaStreamSynchronize(worker_stream()));
  queue_gate(flags(), ++ticket_, static_cast<std::uint64_t>(timeout_seconds * 1e9), stream);
}

// Waits for the device. Returns false if the gate had given up already.
bool Timer::open_gate() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  flags()->opened = ticket_;
  CUDA_CHECK(cudaDeviceSynchronize());
  return flags()->expired != ticket_;
}

double Timer::elapsed_us() {
  float milliseconds = 0;
  CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
  return 1e3 * milliseconds;
}

}  // namespace warpsweep
