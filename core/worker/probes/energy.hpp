// Measures the energy of a launch. The board's counter advances only about every 100 ms, which is far longer
// than most launches, and the power takes some tenths of a second to settle under a new load. So launches run
// back to back, and after a warm-up a second thread waits for two steps of the counter. The energy between
// those steps is shared among the launches that ran between them. Power times `kernel_us` would be wrong,
// since that time is usually of a rested card with another cache state.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "worker/probes/library.hpp"

namespace warpsweep {

// A board's energy counter, from NVML. Its methods throw ProbeUnavailable.
class EnergyCounter {
 public:
  // NVML numbers the GPUs in another order than CUDA, and ignores CUDA_VISIBLE_DEVICES, so the UUID finds it.
  explicit EnergyCounter(const std::string& uuid, const std::string& library = "libnvidia-ml.so.1");

  double millijoules() const;  // Since the driver was loaded.

 private:
  void check(int result, const char* function) const;

  OptionalLibrary nvml_;
  void* device_ = nullptr;
};

// A running total at some time: of millijoules, or of finished launches.
struct Tally {
  double seconds, total;
};

struct LaunchEnergy {
  double watts, millijoules;
};

// Finds two steps of the counter in its readings.
class EnergyWindow {
 public:
  explicit EnergyWindow(double min_seconds) : min_seconds_(min_seconds) {}

  void add(Tally reading);
  bool is_complete() const { return last_.has_value(); }
  // `launches` ascend in time, and span the window. One that straddles an edge counts by its part inside.
  LaunchEnergy share_among(const std::vector<Tally>& launches) const;

 private:
  double min_seconds_;
  std::optional<Tally> previous_, first_, last_;
};

// `run_batch` launches for a few milliseconds, waits for that, and returns the number of launches. Throws
// ProbeUnavailable.
LaunchEnergy measure_energy(const std::function<double()>& read_millijoules,
                            const std::function<int()>& run_batch, double launch_seconds);

}  // namespace warpsweep
