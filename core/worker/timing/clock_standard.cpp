#include "worker/timing/clock_standard.hpp"

#include <utility>

namespace warpsweep {
namespace {

// A short reading may be 2% low, and the power limit lowers the clock by 8% or more at once.
constexpr double full_clock_share = 0.97;
constexpr double same_clock_share = 0.995, risen_clock_share = 1.02;
constexpr int low_readings_before_doubt = 6;
// In looks. The power limit lets go of an idle card well within the second.
constexpr int longest_warm_up = 100, longest_recovery = 300, last_part_of_recovery = 50;

}  // namespace

// An idle GPU runs slowly. One that is capped never reaches its peak, so the wait has an end.
ClockStandard::ClockStandard(Look look, double stated_peak_mhz) : look_(std::move(look)) {
  for (int looks = 0; looks < longest_warm_up; ++looks) {
    const double before = std::exchange(mhz_, look_());
    if (mhz_ >= 0.98 * stated_peak_mhz && before >= same_clock_share * mhz_) break;
  }
}

double ClockStandard::least_full_mhz() const { return full_clock_share * mhz_; }

double ClockStandard::rested_mhz() const {
  double lately = 0;
  for (int looks = 0; looks < longest_recovery; ++looks) {
    const double now = look_();
    if (now >= same_clock_share * mhz_) return mhz_;
    if (looks >= longest_recovery - last_part_of_recovery) lately = std::max(lately, now);
  }
  return lately;
}

void ClockStandard::judge(Reading& reading) {
  const double before = mhz_;
  low_in_a_row_ = reading.sm_mhz < least_full_mhz() ? low_in_a_row_ + 1 : 0;
  if (reading.sm_mhz > risen_clock_share * mhz_) {
    if (const double now = look_(); same_clock_share * now > mhz_) mhz_ = now;
  } else if (low_in_a_row_ == low_readings_before_doubt) {
    low_in_a_row_ = 0;
    mhz_ = rested_mhz();
  }
  reading.has_new_standard = mhz_ != before;
  reading.low_clock = reading.sm_mhz < least_full_mhz();
}

}  // namespace warpsweep
