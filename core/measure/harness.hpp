#pragma once

#include <memory>
#include <optional>

#include "measure/ceilings.hpp"
#include "measure/transfers.hpp"
#include "measure/trial.hpp"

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
    CeilingMeter ceilings;
    TransferTimer transfers;
  };

  Instruments& open(int gpu);
  void set_up(const Library& library, const MeasureRequest& request, bool on_gpu);
  Outcome run_point(const MeasureRequest& request);
  void add_rates(Outcome& outcome, const std::vector<Region>& used, double kernel_us, bool with_ceiling);

  Heartbeat* heartbeat_;
  std::unique_ptr<Instruments> instruments_;
  std::unique_ptr<Problem> problem_;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace warpsweep
