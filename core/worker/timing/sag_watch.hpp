// Far below its power limit, an H200 still lowers its clock by 0.3 to 0.5% now and then, for tens of
// milliseconds. That can be the whole of a series, whose samples then agree with each other but not with
// those of another run. The short reading of the clock after each sample is too coarse to show such a
// sag, so this class takes a longer one before the sample.
#pragma once

#include <functional>

#include "model/clock.hpp"

namespace warpsweep {

class SagWatch {
 public:
  static constexpr double look_seconds = 60e-6;
  // Keeps the GPU awake for that long, without load, and returns its clock.
  using Look = std::function<double()>;

  SagWatch(Look look, double usual_mhz) : look_(std::move(look)), usual_mhz_(usual_mhz) {}

  // Waits until the clock is back at its usual rate, and subtracts the wait from `seconds_left`. If that runs
  // out, the lower rate becomes the usual one.
  void wait_out(double& seconds_left, const std::function<double()>& now = steady_seconds);

 private:
  Look look_;
  double usual_mhz_;
};

}  // namespace warpsweep
