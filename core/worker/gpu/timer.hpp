// Timing on the GPU, behind a gate. Two events round a launch also measure how long the host took to queue
// it, which for a short kernel is most of the time. So a small kernel, the gate, first holds the stream. The
// host queues the start event, the work and the stop event behind it, and only then opens the gate through a
// flag in pinned memory. The hazard is deadlock: work that synchronises, loads a module or fills the launch
// queue waits for the gate, which waits for the host. The gate therefore gives up after a while and says so,
// and such work is timed without it.
#pragma once

#include "worker/gpu/cuda.hpp"
#include "worker/gpu/memory.hpp"
#include "worker/gpu/series.hpp"

namespace warpsweep {

struct TimerFlags;

// Thrown when work cannot be queued behind the gate.
struct GateGaveUp {};

using Action = std::function<void()>;

// What one sample consists of. Only `work` is timed.
struct Steps {
  Action before;  // Queues on the worker's stream.
  Action work;
  Action after = [] {};  // Queues on the stream that is timed.
};

// A stream to time on, and how long its gate waits for the host. The wait grows if the work needs that.
struct Gate {
  cudaStream_t stream = worker_stream();
  double timeout_seconds = 0.01;
};

class Timer {
 public:
  explicit Timer(double peak_mhz);  // Brings the clock up.

  Reading gated(const Steps& steps, Gate& gate);
  // The time runs until the whole device is idle, so no work can escape it.
  Reading ungated(const Steps& steps);
  // Queues `work` behind the gate, and keeps the gate closed for so long. Returns false if the gate gave up.
  bool hold(const Action& work, const Gate& gate, double seconds);

  // For a step `after`. A reading of the full clock takes 5 us. It is made while the clock is still as the
  // work left it.
  void queue_clock_reading(cudaStream_t stream);
  void add_clock(Reading& reading) const;
  double warm_mhz() const { return warm_mhz_; }

  // Takes a series of samples, and looks out for other processes on the GPU.
  Timing series(const Settings& settings, const Sampler& sample, std::optional<double> cutoff_us = {});
  // A series that is gated, unless the gate gives up. With `watches_clock`, the series pauses between
  // launches once the SM clock has dropped.
  Timing series(const Settings& settings, Steps steps, bool watches_clock = false);
  double tick_us() const { return tick_us_; }

 private:
  TimerFlags* flags() const { return reinterpret_cast<TimerFlags*>(flags_.region().data); }
  void spin(std::uint64_t duration_ns);
  void close_gate(cudaStream_t stream, double timeout_seconds);
  bool open_gate();
  double elapsed_us();

  Event start_ = make_event(), stop_ = make_event();
  Allocation flags_;
  std::uint64_t ticket_ = 0;
  double warm_mhz_ = 0;  // The clock of this card when it is awake and has no load.
  double tick_us_ = 0;   // The step of the counter that events read.
};

}  // namespace warpsweep
