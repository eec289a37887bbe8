#pragma once

#include "worker/gpu/capture.hpp"
#include "worker/problem/trial.hpp"
#include "worker/timing/timers.hpp"

namespace warpsweep {

// Does with a real trial what the policy asks.
class TrialSubject final : public Subject {
 public:
  // `used` has each buffer's used part. `timers` is null for a CPU variant.
  TrialSubject(Trial& trial, const std::vector<Region>& used, Timers* timers);

  Situation situation() const override;
  Stopwatch& ungated() override;
  Reading sample(Stopwatch& stopwatch, Care care) override;
  Timing series(Stopwatch& stopwatch, Care care) override;
  bool verify(bool only_outputs) override { return trial_->verify(only_outputs).checked; }
  double time_after_rewriting(Stopwatch& stopwatch) override;
  Stopwatch& gated(StreamName stream) override;
  Captured capture() override;
  bool gate_holds(StreamName stream, double launch_us) override;

  const Capture& kernels() const { return capture_; }  // What capture() has learnt of them.
  bool is_all_captured() const { return capture_.has_work && !works_elsewhere_; }
  bool is_one_chain() const { return is_all_captured() && !capture_.has_branches; }

 private:
  void capture_launch();

  Trial* trial_;
  const Workspace* workspace_;
  const std::vector<Region>* used_;
  Timers* timers_;
  HostStopwatch on_host_;
  Capture capture_;
  bool has_captured_ = false;  // A series after that is of a launch that no graph can hold.
  bool works_elsewhere_ = false;
};

}  // namespace warpsweep
