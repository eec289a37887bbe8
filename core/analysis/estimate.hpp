// Times and energies with their uncertainty, and when two of them differ.
#pragma once

#include "model/row.hpp"

namespace warpsweep {

// The median of single launches moves by this much from one series to the next, which its interval cannot
// show.
constexpr double tie_microseconds = 0.2;

// A total is made of four rounded cells, so two that differ by less than this are the same.
constexpr double rounding_us = 0.0025;

// How far the interval is taken to reach either side of a median that has too few samples for one.
constexpr double assumed_spread = 0.1;

// An energy is read once and has no interval of its own, so it is given one of this much either side. Two
// such intervals are together narrower than compare's usual threshold.
constexpr double energy_spread = 0.0075;

// A median and its 95% interval, in the unit of Row::cost().
struct Estimate {
  double median = 0, low = 0, high = 0;
  bool interval_is_assumed = false;
  double shift = tie_microseconds;  // How far the median may move when it is measured again.
};

// Returns nothing for a row that has no figure of that kind.
std::optional<Estimate> estimate_of(const Row& row, By by);
// Its time for one launch alone. Every timed row has one.
std::optional<Estimate> single_estimate_of(const Row& row);
std::string tie_margins();  // The shifts of the kinds of time, in words.
bool differ(const Estimate& left, const Estimate& right);

// The totals with which the rows of one problem and memory mode compete. They move the same bytes, so their
// transfers differ only by noise, and each row gets the median transfers beside its own single launch. A
// pipelined row is the exception, since its total was measured as one span.
class ModeTotals {
 public:
  void add(const Row& row);  // It must have a total, and outlast this.
  void remove(const Row& row);

  bool is_empty() const { return transfers_.empty(); }
  const Row& typical() const;  // The row with the median transfers. There must be one.
  Estimate of(const Row& row) const;

 private:
  mutable std::vector<std::pair<double, const Row*>> transfers_;
  mutable const Row* typical_ = nullptr;
};

// How many times as high the first row's SM clock was as the other's. It is 1 if the two are about the same,
// and if either row has a caveat or a kind of time that accounts for its clock.
double clock_ratio(const Row& row, const Row& other);

// The disturbances that only the slower of two rows has, which may be all the difference between them.
std::vector<Caveat> one_sided_disturbances(const Row& slower, const Row& faster, By by);

}  // namespace warpsweep
