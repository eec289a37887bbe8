#pragma once

#include "worker/gpu/context_state.hpp"
#include "worker/problem/audit.hpp"
#include "worker/timing/columns.hpp"

namespace warpsweep {

// Measures points, and keeps between them what they can share: the GPU, the problem and its buffers.
class Harness {
 public:
  explicit Harness(Heartbeat& heartbeat) : heartbeat_(&heartbeat) {}

  // Throws MachineError if the GPU cannot be opened or buffers cannot be saved.
  Measurement measure(const MeasureRequest& request);
  Ceilings measure_ceilings(int gpu);
  void open_ahead(const OpenRequest& request);

 private:
  struct Instruments {
    Instruments(int index, Heartbeat& heartbeat)
        : gpu(index), timers(gpu.peak_mhz()), ceilings(gpu, timers), transfers(timers, heartbeat) {}

    Gpu gpu;
    Timers timers;
    ContextState context;
    KernelPreferences preferences;
    CeilingMeter ceilings;
    TransferTimer transfers;
  };

  // The problem of the latest point, and what has been made or found out for it so far.
  struct Shared {
    Problem problem;
    std::optional<double> seconds;        // How long it took to make. It is empty until that has succeeded.
    std::optional<std::string> digest;    // Of its expected outputs.
    std::optional<std::string> weakness;  // Why its check is weak.
    std::optional<OtherInputs> other_inputs;
    std::unique_ptr<Workspace> workspace;
  };

  Measurement measure_once(const MeasureRequest& request);
  Instruments& open(int gpu);
  void set_up(const MeasureRequest& request);
  void make_problem(const Plugin& maker, const MeasureRequest& request);
  Workspace& arranged_workspace(const MeasureRequest& request);
  Trial new_trial(const MeasureRequest& request);
  void serve(const MeasureRequest& request, Measurement& measurement);
  void clean_up(const MeasureRequest& request, Measurement& measurement);
  Outcome launch_and_verify(Trial& trial);
  Outcome check(const MeasureRequest& request);
  Measurement time(const MeasureRequest& request);
  bool may_feel_earlier_points(const MeasureRequest& request, const TrialSubject& subject,
                               const Timing& single);
  void add_totals_and_rates(Outcome& outcome, const MeasureRequest& request, const std::vector<Region>& used,
                            const Timing& single, double kernel_us);
  void audit(const MeasureRequest& request, Measurement& measurement);

  Heartbeat* heartbeat_;
  std::unique_ptr<Instruments> instruments_;
  std::unique_ptr<Shared> shared_;
  // These are about the point that is being measured.
  std::shared_ptr<const Plugin> plugin_;
  Gpu* gpu_ = nullptr;  // Set if the variant or the reference needs it, and the run has one.
  Cells digests_;       // Those of its outputs, which its row has whatever becomes of it.
};

}  // namespace warpsweep
