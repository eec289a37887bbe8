// A trial takes one variant through one point. It launches the variant once and checks the result, then times
// a series of launches, and checks the last of them too. Before a checked launch, the outputs are filled with
// poison, so that an element which the variant never writes cannot pass on the strength of an earlier launch.
// Finally, one launch is captured into a graph. That gives its grid and registers, and shows whether any of
// its work escapes the timed stream.
#pragma once

#include <deque>
#include <string>

#include "measure/capture.hpp"
#include "measure/verify.hpp"

namespace warpsweep {

// One variant, prepared in a workspace. Its methods throw PointEnded.
class Trial {
 public:
  // `gpu` is null for a CPU variant.
  Trial(const Library& library, const MeasureRequest& request, const Workspace& workspace, Gpu* gpu,
        Heartbeat& heartbeat);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

  // Launches into poisoned outputs and waits.
  void launch_once();
  // Judges the latest launch.
  CheckResult verify();
  // The largest difference from the reference in all launches that were verified.
  std::optional<double> max_error() const { return max_error_; }
  // Times the launch, with poison and a check round the last sample. Adds the kernel's columns to `outcome`.
  Timing time(Outcome& outcome);
  // What the launch queues. It leaves the outputs poisoned.
  Capture inspect();

 private:
  enum class Clock : std::uint8_t { host, gated, ungated };

  void prepare();
  void launch();
  void poison();
  void reset();
  void wait();
  double sample(Clock clock, bool poisoned);
  Timing series(Clock clock);
  Timing time_on_gpu(Outcome& outcome);

  const Library* library_;
  const MeasureRequest* request_;
  const Variant* variant_;
  const Workspace* workspace_;
  Gpu* gpu_;
  Heartbeat* heartbeat_;
  Call call_;
  std::deque<GuardedBuffer> scratch_;
  std::byte poison_{};
  std::optional<double> max_error_;
  double sm_mhz_ = 0;
  bool prepared_ = false;
  std::uint64_t launches_ = 0;
};

}  // namespace warpsweep
