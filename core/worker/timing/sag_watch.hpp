// Far below its power limit, an H200 still lowers its clock by 0.3 to 0.5% now and then, for tens of
// milliseconds. That can be the whole of a series, whose samples then agree with each other but not with
// those of another run. It is too little for the short reading after a sample to show, so a longer one comes
// before.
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

  // Waits until the clock is as usual, and takes the wait from `seconds_left`. A clock that outlasts that is
  // the usual one from then on.
  void wait_out(double& seconds_left, const std::function<double()>& now = steady_seconds);

 private:
  Look look_;
  double usual_mhz_;
};

}  // namespace warpsweep
