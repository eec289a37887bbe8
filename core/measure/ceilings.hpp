// The rates at which this GPU can move bytes, and the least time that a job's bytes need at them.
#pragma once

#include <optional>

#include "measure/gpu.hpp"

namespace warpsweep {

// Bytes that a kernel reads and writes in one kind of memory.
struct Traffic {
  double read = 0;
  double written = 0;
};

// One path's rates in GB/s. `mixed` counts the bytes both ways while it reads and writes equally.
struct PathRates {
  double read, write, mixed;
};

// Bytes that pair up move at the mixed rate, and the rest at the rate of their own direction.
double least_microseconds(Traffic traffic, PathRates rates);

// Measures each ceiling when it is first needed.
class CeilingMeter {
 public:
  explicit CeilingMeter(Gpu& gpu) : gpu_(&gpu) {}

  // Nothing if the job moves no bytes, or there is no room to measure.
  std::optional<double> least_us(Traffic on_device, Traffic over_link);
  void measure_all();
  const Ceilings& measured() const { return rates_; }

 private:
  void measure_device();
  void measure_link(bool every_path);
  void record(const char* name, double bytes, const Gpu::Action& work);

  Gpu* gpu_;
  Ceilings rates_;
};

}  // namespace warpsweep
