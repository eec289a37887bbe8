// The clock at which samples count: that of this card when it is awake and has no load. No figure of the
// driver's gives it. A GeForce boosts above its stated peak, and any card settles lower as it warms. So the
// standard is measured, and measured again whenever the samples suggest that it has moved.
#pragma once

#include "worker/timing/series.hpp"

namespace warpsweep {

class ClockStandard {
 public:
  // Keeps the GPU awake for a millisecond, without load, and returns its clock.
  using Look = std::function<double()>;

  ClockStandard(Look look, double stated_peak_mhz);  // Brings the clock up.

  double mhz() const { return mhz_; }
  double least_full_mhz() const;
  // Fills in what a reading's `sm_mhz` means. The GPU must be idle.
  void judge(Reading& reading);

 private:
  double rested_mhz() const;

  Look look_;
  double mhz_ = 0;
  int low_in_a_row_ = 0;
};

}  // namespace warpsweep
