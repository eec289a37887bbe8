#pragma once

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

}  // namespace warpsweep
