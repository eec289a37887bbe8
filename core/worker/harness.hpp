#pragma once

#include <memory>
#include <optional>

#include "worker/gpu/context_state.hpp"
#include "worker/problem/other_inputs.hpp"
#include "worker/timing/ceilings.hpp"
#include "worker/timing/sampling.hpp"
#include "worker/timing/transfers.hpp"

namespace warpsweep {

// Measures points, and keeps between them what they can share: the GPU, the problem and its buffers.
class Harness {
 public:
  explicit Harness(Heartbeat& heartbeat) : heartbeat_(&heartbeat) {}

  // Throws MachineError if the GPU cannot be opened or buffers cannot be saved.
  Measurement measure(const MeasureRequest& request);
  Ceilings measure_ceilings(int gpu);

 private:
  struct Instruments {
    Instruments(int index, Heartbeat& heartbeat) : gpu(index), ceilings(gpu), transfers(gpu, heartbeat) {}

    Gpu gpu;
    ContextState context;
    CeilingMeter ceilings;
    TransferTimer transfers;
  };

  Instruments& open(int gpu);
  Gpu* gpu_for(const Plugin& plugin, const MeasureRequest& request, bool on_gpu);
  void set_up(const Plugin& plugin, const MeasureRequest& request, bool on_gpu);
  Measurement run_point(const MeasureRequest& request);
  void try_other_inputs(const Plugin& plugin, const MeasureRequest& request, std::optional<Trial>& trial,
                        Outcome& outcome);
  void take_probes(const Plugin& plugin, const MeasureRequest& request, const Sampled& sampled,
                   Measurement& measurement);
  void add_transfers(Outcome& outcome, const MeasureRequest& request, const std::vector<Region>& used,
                     Timing total);

  Heartbeat* heartbeat_;
  std::unique_ptr<Instruments> instruments_;
  std::unique_ptr<Problem> problem_;
  std::unique_ptr<Workspace> workspace_;
  std::optional<OtherInputs> other_inputs_;
  std::optional<std::string> weakness_;  // Why the problem's check is weak, once that has been looked into.
  std::optional<std::string> digest_;    // Of the problem's expected outputs.
  bool has_problem_of_point_ = false;    // The point that is being measured has come as far as its problem.
};

}  // namespace warpsweep
