#include "analysis/changes.hpp"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <cmath>

#include "analysis/pairs.hpp"

namespace warpsweep {
namespace {

using enum Change::Verdict;

// Each process adds a shift of its own to a kernel's times. Two processes nearly always lie within the first
// of these. Some kernels shift by up to the second, and the more points there are, the likelier such a one is
// among them.
constexpr double usual_shift_microseconds = 0.3, widest_shift_microseconds = 0.6;

// The intervals hold 95% of the time, so among 200 unchanged points some would lie apart by chance. This is
// how much wider they must be for that to happen at any of so many points only as rarely as it did at one.
double widening_for(std::size_t points) {
  const auto z = [](double tail) { return quantile(complement(boost::math::normal(), tail)); };
  return z(0.025 / static_cast<double>(std::max<std::size_t>(points, 1))) / z(0.025);
}

// Whether a time exceeds a lower one by more than chance explains. The two intervals and the shift are
// independent errors, so they add in quadrature.
bool exceeds(const Estimate& higher, const Estimate& lower, double widening) {
  const auto widened = [&](const Estimate& time, double bound) {
    return (bound - time.median) * (time.interval_is_assumed ? 1 : widening);
  };
  const double shift = std::min(widening * usual_shift_microseconds, widest_shift_microseconds);
  return higher.low - lower.high > usual_shift_microseconds &&
         higher.median - lower.median >
             std::hypot(shift, widened(higher, higher.low), widened(lower, lower.high));
}

// Whether only the slower of the two rows has some disturbance, which may be all the difference between them.
bool is_explained_by_disturbance(const Change& change, By by) {
  const bool has_grown = change.new_time->median > change.old_time->median;
  const Row& slow = *(has_grown ? change.new_row : change.old_row);
  const Row& fast = *(has_grown ? change.old_row : change.new_row);
  return std::ranges::any_of(disturbances, [&](Caveat caveat) {
    // On a GPU row, a busy host has slowed only the copies.
    if (caveat == Caveat::busy_host && slow.on_gpu() && by != By::total) return false;
    return slow.has(caveat) && !fast.has(caveat);
  });
}

Change::Verdict judge_times(const Change& change, const CompareOptions& options, double widening) {
  const Estimate& before = *change.old_time;
  const Estimate& after = *change.new_time;
  const double margin = std::max(options.threshold * before.median, tie_microseconds);
  const double growth = after.median - before.median;
  if (std::abs(growth) > margin) {
    const bool is_sure = growth > 0 ? exceeds(after, before, widening) : exceeds(before, after, widening);
    if (!is_sure || is_explained_by_disturbance(change, options.by)) return unclear;
    return growth > 0 ? slower : faster;
  }
  // Intervals that are wider than the margin could have hidden a change beyond it.
  const double reach = (before.high - before.low + after.high - after.low) / 2;
  return std::abs(growth) <= tie_microseconds || reach <= margin ? same : unclear;
}

Change::Verdict judge(const Change& change, const CompareOptions& options, double widening) {
  if (change.old_row == nullptr) return is_bad(change.new_row->status()) ? broken : added;
  if (change.new_row == nullptr) return lost;
  const Status before = change.old_row->status();
  const Status after = change.new_row->status();
  if (is_bad(after)) return is_bad(before) ? same : broken;
  if (after == Status::skipped) return before == Status::skipped ? same : lost;
  if (!is_timed(before)) return is_bad(before) ? fixed : added;
  if (!change.new_time)
    return change.old_time ? lost : unclear;  // Timed, but without its transfers or energy.
  return change.old_time ? judge_times(change, options, widening) : added;
}

bool is_timed_twice(const Change& change) { return change.old_time && change.new_time; }

bool lacks_figure(const Change& change) {
  return change.new_row != nullptr && is_timed(change.new_row->status()) && !change.new_time;
}

// Without metadata, two hosts at least mean two cards.
std::optional<std::string> other_card(const Row& before, const Row& after,
                                      std::span<const ResultsFile> files) {
  if (!before.on_gpu() || before["device"] != after["device"]) return std::nullopt;
  std::string_view one = cell(files[0].gpu_of_run, before["run"]),
                   other = cell(files[1].gpu_of_run, after["run"]);
  if (one.empty() || other.empty()) one = before["host"], other = after["host"];
  if (one == other) return std::nullopt;
  return fmt::format(
      "the GPU was another card of the same model, {} and then {}; two cards can differ by a few percent",
      printable(one), printable(other));
}

Strings doubts_about(const std::vector<Change>& changes, std::span<const ResultsFile> files, By by) {
  std::map<std::string, std::size_t> doubts;
  for (const Change& change : changes) {
    if (change.old_row == nullptr || change.new_row == nullptr) continue;
    const Row& before = *change.old_row;
    const Row& after = *change.new_row;
    if (is_timed_twice(change) && (before.is_unconfirmed() || after.is_unconfirmed()))
      ++doubts["a search was stopped before it had confirmed its winner; run it again to finish it"];
    for (const std::string& what : change.differences()) {
      if (what == "winner") continue;
      ++doubts[what == "device" ? fmt::format("the device differed, {} and then {}",
                                              printable(before["device"]), printable(after["device"]))
                                : fmt::format("the {} differed", what)];
    }
    if (const auto cards = other_card(before, after, files)) ++doubts[*cards];
    if (before.status() == Status::ok && after.status() == Status::unchecked)
      ++doubts
          ["the output was checked before and is unchecked now, since the plugin no longer gives a "
           "reference"];
    for (const auto& [row, file] : {std::pair(&before, "old"), {&after, "new"}}) {
      for (const std::string& caveat : split((*row)["caveats"]))
        ++doubts[fmt::format("the {} row has the caveat {}", file, printable(caveat))];
    }
    if (change.verdict == unclear && is_timed_twice(change) && is_explained_by_disturbance(change, by))
      ++doubts["a disturbed machine leaves the verdict unclear; measure again with `run --retry-doubtful`"];
    if (lacks_figure(change))
      ++doubts[by == By::energy
                   ? "the new file has no energy, which needs a GPU variant and `measure: {energy: true}`"
                   : "the new file has no total, since transfers were not timed"];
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
  const bool needs_gpu = std::ranges::any_of(changes, lacks_figure);
  const auto counts = [&](const Change& each) {
    return is_timed_twice(each) && (each.row().on_gpu() || !needs_gpu);
  };
  if (std::ranges::any_of(changes, counts)) return;
  const auto was_mended = [](const Change& each) { return each.verdict == fixed; };
  if (std::ranges::any_of(changes, was_mended)) return;
  throw InputError(
      "no {}point has {} in both {} and {}, so there is nothing to compare", needs_gpu ? "GPU " : "",
      by == By::energy ? "an energy" : fmt::format("a {} time", name_of(by)), files[0].name, files[1].name);
}

}  // namespace

std::optional<double> Change::ratio() const {
  if (!old_time || !new_time || old_time->median <= 0 || new_time->median <= 0) return std::nullopt;
  return new_time->median / old_time->median;
}

Strings Change::differences() const {
  Strings found;
  if (old_row == nullptr || new_row == nullptr) return found;
  for (const auto& [column, what] : {std::pair("point", "winner"),
                                     {"problem", "inputs"},
                                     {"measure", "settings"},
                                     {"device", "device"},
                                     {"driver", "driver"}}) {
    if ((*old_row)[column] != (*new_row)[column]) found.emplace_back(what);
  }
  const std::string_view old_threads = (*old_row)["cpu_threads"], new_threads = (*new_row)["cpu_threads"];
  if (!old_threads.empty() && !new_threads.empty() && old_threads != new_threads)
    found.emplace_back("threads");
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

By usual_comparison(std::span<const ResultsFile> files) {
  const auto is_by_energy = [](const Row& row) { return row.searched_by() == By::energy; };
  return std::ranges::all_of(files[1].rows, is_by_energy) ? By::energy : By::kernel;
}

Comparison compare_results(std::span<const ResultsFile> files, const CompareOptions& options) {
  Comparison result{pair_up(files[0].rows, files[1].rows, options.by)};
  const double widening =
      widening_for(static_cast<std::size_t>(std::ranges::count_if(result.changes, is_timed_twice)));
  for (Change& change : result.changes) {
    const Change::Verdict verdict = change.verdict = judge(change, options, widening);
    result.fails =
        result.fails || verdict == slower || verdict == broken || (verdict == lost && !options.allow_lost);
  }
  if (!result.fails) require_a_comparison(result.changes, files, options.by);
  result.warnings = doubts_about(result.changes, files, options.by);
  return result;
}

}  // namespace warpsweep
