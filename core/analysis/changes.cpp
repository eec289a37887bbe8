#include "analysis/changes.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "results/mixtures.hpp"

namespace warpsweep {
namespace {

using enum Change::Verdict;

// Each process adds a shift of its own to all its times. On an H100, two of ten lay nearly this far apart.
constexpr double widest_shift_microseconds = 0.3;

Change::Verdict judge_times(const Estimate& before, const Estimate& after, double threshold) {
  const double margin = std::max(threshold * before.median, tie_microseconds);
  const double growth = after.median - before.median;
  if (std::abs(growth) > margin) {
    const double gap = std::max(after.low - before.high, before.low - after.high);
    return gap <= widest_shift_microseconds ? unclear : growth > 0 ? slower : faster;
  }
  // Intervals that are wider than the margin could have hidden a change beyond it.
  const double reach = (before.high - before.low + after.high - after.low) / 2;
  return std::abs(growth) <= tie_microseconds || reach <= margin ? same : unclear;
}

Change::Verdict judge(const Change& change, double threshold) {
  if (change.old_row == nullptr) return is_bad(change.new_row->status()) ? broken : added;
  if (change.new_row == nullptr) return lost;
  const Status before = change.old_row->status();
  const Status after = change.new_row->status();
  if (is_bad(after)) return is_bad(before) ? same : broken;
  if (after == Status::skipped) return before == Status::skipped ? same : lost;
  if (!is_timed(before)) return is_bad(before) ? fixed : added;
  if (!change.new_time) return change.old_time ? lost : unclear;  // Timed, but without its transfers.
  return change.old_time ? judge_times(*change.old_time, *change.new_time, threshold) : added;
}

std::vector<Change> pair_up(const Rows& old_rows, const Rows& new_rows) {
  std::unordered_multimap<std::string_view, const Row*> unpaired(new_rows.size());
  for (const Row& row : new_rows) unpaired.emplace(row["point"], &row);
  std::vector<Change> changes;
  for (const Row& row : old_rows) changes.push_back({&row});

  std::vector<bool> paired(new_rows.size());
  const auto find_partners = [&](bool on_any_device) {
    for (Change& change : changes) {
      if (change.new_row != nullptr) continue;
      const auto [begin, end] = unpaired.equal_range((*change.old_row)["point"]);
      const auto partner = std::find_if(begin, end, [&](const auto& each) {
        return on_any_device || each.second->key() == change.old_row->key();
      });
      if (partner == end) continue;
      change.new_row = partner->second;
      paired[static_cast<std::size_t>(change.new_row - new_rows.data())] = true;
      unpaired.erase(partner);
    }
  };
  find_partners(false);
  if (!unpaired.empty() && !mixed_gpus(old_rows) && !mixed_gpus(new_rows)) find_partners(true);
  for (std::size_t i = 0; i < new_rows.size(); ++i) {
    if (!paired[i]) changes.push_back({nullptr, &new_rows[i]});
  }
  return changes;
}

}  // namespace

std::optional<double> Change::ratio() const {
  if (!old_time || !new_time || old_time->median <= 0 || new_time->median <= 0) return std::nullopt;
  return new_time->median / old_time->median;
}

Strings Change::differences() const {
  Strings found;
  if (old_row == nullptr || new_row == nullptr) return found;
  for (const auto& [column, what] : {std::pair("problem", "inputs"),
                                     {"measure", "settings"},
                                     {"device", "device"},
                                     {"driver", "driver"}}) {
    if ((*old_row)[column] != (*new_row)[column]) found.emplace_back(what);
  }
  return found;
}

std::vector<Change> find_changes(const Rows& old_rows, const Rows& new_rows, By by, double threshold) {
  std::vector<Change> changes = pair_up(old_rows, new_rows);
  for (Change& change : changes) {
    if (change.old_row != nullptr) change.old_time = estimate_of(*change.old_row, by);
    if (change.new_row != nullptr) change.new_time = estimate_of(*change.new_row, by);
    change.verdict = judge(change, threshold);
  }
  return changes;
}

}  // namespace warpsweep
