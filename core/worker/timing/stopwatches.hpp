// Timing on the GPU, behind a gate. Two events round a launch also measure how long the host took to queue
// it, which for a short kernel is most of the time. So a small kernel, the gate, first holds the stream. The
// host queues the start event, the work and the stop event behind it, and only then opens the gate through a
// flag in pinned memory. The hazard is deadlock: work that synchronises, loads a module or fills the launch
// queue waits for the gate, which waits for the host. The gate therefore gives up after a while and says so,
// and such work is timed without it.
#pragma once

#include "worker/gpu/cuda.hpp"
#include "worker/gpu/memory.hpp"
#include "worker/gpu/timer_kernels.hpp"
#include "worker/timing/policy.hpp"

namespace warpsweep {

double microseconds_of(const Action& action);

// What the host and a timing kernel tell each other.
class PinnedFlags {
 public:
  PinnedFlags() { set_bytes(memory_.region(), std::byte{0}); }

  TimerFlags* get() const { return memory_.region().as<TimerFlags>().data(); }

 private:
  Allocation memory_{Place::pinned, sizeof(TimerFlags)};
};

class HostStopwatch final : public Stopwatch {
 public:
  Reading time(const Steps& steps) override;
};

// The time runs until the whole device is idle, so no work can escape it.
class UngatedStopwatch final : public Stopwatch {
 public:
  Reading time(const Steps& steps) override;

 private:
  Event start_ = make_event(), stop_ = make_event();
};

// The gate waits longer for the host each time that the work needs that.
class GatedStopwatch final : public Stopwatch {
 public:
  // It starts again with the shortest wait, on the worker's stream.
  GatedStopwatch& rewound();
  Reading time(const Steps& steps) override;  // Throws GateGaveUp.
  bool counts_the_host() const override { return false; }
  void* own_stream() const override { return stream; }
  // Queues `work` behind the gate, and keeps the gate closed for so long. Returns false if the gate gave up.
  bool hold(const Action& work, double seconds);

  cudaStream_t stream = worker_stream();

 private:
  void close_gate(double timeout_seconds);
  bool open_gate();

  Event start_ = make_event(), stop_ = make_event();
  PinnedFlags flags_;
  std::uint64_t ticket_ = 0;
  double timeout_seconds_ = 0;
};

}  // namespace warpsweep
