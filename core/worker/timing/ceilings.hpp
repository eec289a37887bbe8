// The rates at which this GPU can move bytes and do arithmetic, and the least time that a job's bytes need at
// them.
#pragma once

#include "worker/gpu/gpu.hpp"
#include "worker/timing/timers.hpp"
#include "worker/timing/traffic.hpp"

namespace warpsweep {

// One path's rates in GB/s. `mixed` counts the bytes both ways while it reads and writes equally.
struct PathRates {
  double read, write, mixed;
};

// Device memory has one bus: bytes that pair up move at the mixed rate, and the rest at their direction's.
double min_time_on_device(Traffic traffic, PathRates rates);
// PCIe has a lane each way: the slowest of up, down and both together decides.
double min_time_over_link(Traffic traffic, PathRates rates);

// A large job that moves its bytes this much faster than the ceiling cannot really be moving them.
constexpr double over_ceiling = 1.1;

// The type in which a job with these buffers most likely computes: f32 or f64. There is none if it has no
// reals, or narrower ones, which may go to tensor cores or be packed in pairs.
std::optional<Element> arithmetic_type(const std::vector<Element>& elements);
inline const char* arithmetic_name(Element type) { return type == Element::f64 ? "fp64" : "fp32"; }

// Measures each ceiling when it is first needed.
class CeilingMeter {
 public:
  CeilingMeter(Gpu& gpu, Timers& timers) : gpu_(&gpu), timers_(&timers) {}

  // Nothing if the job moves no bytes, or there is no room to measure.
  std::optional<double> min_time_us(Traffic on_device, Traffic over_link, double kernel_us);
  // Of f32 or f64, without tensor cores. It is measured again if a kernel has `achieved` more.
  double gflop_per_s(Element type, double achieved = 0);
  void measure_all();
  const Ceilings& measured() const { return rates_; }

 private:
  void measure_device();
  void measure_link(bool with_pageable);
  PathRates device_rates() const;
  PathRates link_rates() const;
  void record(const char* name, double bytes_or_operations, const Action& work, bool watches_clock = false);

  Gpu* gpu_;
  Timers* timers_;
  Ceilings rates_;  // The best rate that has been measured on each path.
  int device_measurements_ = 0, link_measurements_ = 0, arithmetic_repeats_ = 0;
};

}  // namespace warpsweep
