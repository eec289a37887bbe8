// A GPU's stopwatches, and the watches for what may disturb them: a lowered clock, and other processes.
#pragma once

#include "worker/timing/clock_standard.hpp"
#include "worker/timing/sag_watch.hpp"
#include "worker/timing/stopwatches.hpp"

namespace warpsweep {

class ClockWatch : Immovable {
 public:
  explicit ClockWatch(double peak_mhz);  // Brings the clock up.

  // For a step `after`. A reading of the full clock takes 5 us. It is made while the clock is still as the
  // work left it. With `awaits_full_clock` it waits out a short dip.
  void queue_reading(cudaStream_t stream, bool awaits_full_clock = true);
  double latest_mhz() const { return flags_.get()->mhz; }
  void add_reading_to(Reading& reading);
  void wait_out_sag(double& seconds_left) { sags_.wait_out(seconds_left); }
  // Keeps a kernel on the GPU for so long, and returns what that saw of the clocks.
  const TimerFlags& spin(std::uint64_t duration_ns);

  // The clock of this card when it is awake and has no load.
  double warm_mhz() const { return standard_.mhz(); }
  double tick_us() const { return tick_us_; }  // The step of the counter that events read.

 private:
  PinnedFlags flags_;
  ClockStandard standard_;
  SagWatch sags_;
  double tick_us_;
};

// Looks out for other processes on the GPU during one series.
class NeighbourWatch {
 public:
  explicit NeighbourWatch(ClockWatch& clock) : clock_(&clock) {}

  void look_now_and_then();
  bool saw_one();  // It takes a last look.

 private:
  void look();

  ClockWatch* clock_;
  bool saw_one_ = false;
  int confirmations_left_ = 4;
  double next_look_ = 0;
};

struct Timers {
  explicit Timers(double peak_mhz) : clock(peak_mhz) {}

  // Takes a series of samples under the watch for neighbours. Each is a time divided among so many
  // `launches`.
  Timing series(const Settings& settings, const Sampler& sample, StoppingRule rule = {},
                std::size_t launches = 1);
  // A series that is gated, unless the gate gives up. With `watches_clock`, the series pauses between
  // launches once the SM clock has dropped.
  Timing series(const Settings& settings, Steps steps, bool watches_clock = false);

  GatedStopwatch gated;
  UngatedStopwatch ungated;
  ClockWatch clock;
};

}  // namespace warpsweep
