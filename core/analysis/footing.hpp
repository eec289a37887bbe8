// Times of two kinds are never ranked or divided against each other. Rivals therefore compete by the kind
// that they have in `kernel_us` only if every row that matters has it, and otherwise all by their single
// times. A row matters if it is of the variant `baseline`, which speed-ups are over, or if its single time is
// near the leader's.
#pragma once

#include <set>
#include <span>
#include <unordered_map>

#include "analysis/estimate.hpp"

namespace warpsweep {

class Footing {
 public:
  Footing() = default;                                   // That of single times.
  explicit Footing(std::span<const Row* const> rivals);  // They are all timed, and outlast this.

  TimeKind kind() const { return leader_ != nullptr ? leader_->time_kind() : TimeKind::single; }
  bool has_fallen_back() const { return has_fallen_back_; }  // Some rivals have a time that goes unused.
  // A row that lacks the kind, but is too slow to matter.
  bool is_apart(const Row& row) const { return leader_ != nullptr && row.time_kind() != kind(); }

  // The time to show for a row. It is the single one for a row that is apart.
  Estimate measured(const Row& row) const;
  // What a row is ranked by. One that is apart stands to the leader as their single times do.
  Estimate of(const Row& row) const;

 private:
  const Row* leader_ = nullptr;  // Null for single times.
  bool has_fallen_back_ = false;
};

// The kinds of time that each problem's current, timed GPU rows have. A problem without such rows is absent.
std::unordered_map<std::string_view, std::set<TimeKind>> gpu_time_kinds(const Rows& rows);

// A copy of a timed row that has its single time in `kernel_us`, and rates to match.
Row with_single_time(const Row& row);

}  // namespace warpsweep
