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

bool is_timed_twice(const Change& change) { return change.old_time && change.new_time; }

bool lacks_total(const Change& change) {
  return change.new_row != nullptr && is_timed(change.new_row->status()) && !change.new_time;
}

Strings doubts_about(const std::vector<Change>& changes) {
  std::map<std::string, std::size_t> doubts;
  for (const Change& change : changes) {
    if (change.old_row == nullptr || change.new_row == nullptr) continue;
    const Row& before = *change.old_row;
    const Row& after = *change.new_row;
    for (const std::string& what : change.differences()) {
      ++doubts[what == "device" ? fmt::format("the device differed, {} and then {}",
                                              printable(before["device"]), printable(after["device"]))
                                : fmt::format("the {} differed", what)];
    }
    if (lacks_total(change)) ++doubts["the new file has no total, since transfers were not timed"];
    if (change.verdict == unclear && is_timed_twice(change) &&
        (change.old_time->interval_is_assumed || change.new_time->interval_is_assumed))
      ++doubts
          ["fewer than six samples leave the verdict unclear; raise measure.max_time, or set "
           "measure.samples"];
    if (is_bad(before.status()) && is_bad(after.status()))
      ++doubts["both files have a wrong, failed or timeout row"];
    if (!before["run"].empty() && before["run"] == after["run"])
      ++doubts["both files have one and the same measurement, as after a run without --fresh"];
  }
  Strings warnings;
  for (const auto& [doubt, count] : doubts)
    warnings.push_back(fmt::format("for {}, {}", counted(count, "point"), doubt));
  return warnings;
}

// A comparison that has compared nothing must not pass. A CPU row always has a total, so it does not count
// where the GPU's lack theirs.
void require_a_comparison(const std::vector<Change>& changes, std::span<const ResultsFile> files, By by) {
  const bool needs_gpu = std::ranges::any_of(changes, lacks_total);
  const auto counts = [&](const Change& each) {
    return is_timed_twice(each) && (each.row().on_gpu() || !needs_gpu);
  };
  if (std::ranges::any_of(changes, counts)) return;
  const auto was_mended = [](const Change& each) { return each.verdict == fixed; };
  if (std::ranges::any_of(changes, was_mended)) return;
  throw InputError("no {}point has a {} time in both {} and {}, so there is nothing to compare",
                   needs_gpu ? "GPU " : "", name_of(by), files[0].name, files[1].name);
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

std::pair<double, std::size_t> Comparison::mean_ratio(bool on_gpu) const {
  double logarithms = 0;
  std::size_t count = 0;
  for (const Change& change : changes) {
    if (!change.ratio() || change.row().on_gpu() != on_gpu) continue;
    logarithms += std::log(*change.ratio());
    ++count;
  }
  return {std::exp(logarithms / static_cast<double>(count)), count};
}

Comparison compare_results(std::span<const ResultsFile> files, const CompareOptions& options) {
  Comparison result{pair_up(files[0].rows, files[1].rows)};
  for (Change& change : result.changes) {
    if (change.old_row != nullptr) change.old_time = estimate_of(*change.old_row, options.by);
    if (change.new_row != nullptr) change.new_time = estimate_of(*change.new_row, options.by);
    const Change::Verdict verdict = change.verdict = judge(change, options.threshold);
    result.fails =
        result.fails || verdict == slower || verdict == broken || (verdict == lost && !options.allow_lost);
  }
  if (!result.fails) require_a_comparison(result.changes, files, options.by);
  result.warnings = doubts_about(result.changes);
  return result;
}

}  // namespace warpsweep
