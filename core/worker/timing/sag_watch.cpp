#include "worker/timing/sag_watch.hpp"

#include <algorithm>

namespace warpsweep {

void SagWatch::wait_out(double& seconds_left, const std::function<double()>& now) {
  constexpr double usual_share = 0.9975;  // Readings of an unchanged clock lie within 0.15%.
  while (seconds_left > 0) {
    const double start = now(), mhz = look_();
    if (mhz >= usual_share * usual_mhz_) {
      usual_mhz_ = std::max(usual_mhz_, mhz);
      return;
    }
    seconds_left -= now() - start;
    if (seconds_left <= 0) usual_mhz_ = mhz;
  }
}

}  // namespace warpsweep
