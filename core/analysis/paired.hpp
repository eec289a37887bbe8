// The ratio of two times that were measured in turns. Whatever drifts on the machine moves both times of a
// pair, and leaves their ratio alone.
#pragma once

#include "analysis/estimate.hpp"

namespace warpsweep {

class PairedTimes {
 public:
  enum class Finding : std::uint8_t { slower, faster, same, unclear };

  void add(double old_us, double new_us) { pairs_.push_back({old_us, new_us}); }
  std::size_t size() const { return pairs_.size(); }

  // These need a pair.
  double old_us() const { return median_of(0); }
  double new_us() const { return median_of(1); }
  Estimate ratio() const;  // New over old, with its 95% interval. With only one pair that is assumed.

  // A change must exceed the threshold, and be so far from none that chance gives it at any of so many
  // `points` only once in 10,000 looks. The times are the same if the whole interval is within the
  // threshold.
  Finding finding(double threshold, std::size_t points) const;

 private:
  double median_of(std::size_t side) const;

  std::vector<std::array<double, 2>> pairs_;
};

}  // namespace warpsweep
