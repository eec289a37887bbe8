#include "analysis/changes.hpp"

#include <boost/math/distributions/normal.hpp>
#include <cmath>

#include "model/digest.hpp"

namespace warpsweep {
namespace {

using enum Change::Verdict;

// A kernel's time shifts a little from one process to the next. In units of an Estimate's own shift, that is
// nearly always below the first of these constants, but reaches the second for a few kernels. A comparison of
// more points is likelier to include such a kernel, so it allows a larger shift.
constexpr double usual_shift = 1.5, widest_shift = 3;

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
  const double shift = std::min(widening * usual_shift, widest_shift) * lower.shift;
  return higher.low - lower.high > usual_shift * lower.shift &&
         higher.median - lower.median >
             std::hypot(shift, widened(higher, higher.low), widened(lower, lower.high));
}

Change::Verdict judge_times(const Change& change, const CompareOptions& options, std::size_t points) {
  const Estimate &before = *change.old_time, &after = *change.new_time;
  const double margin = std::max(options.threshold * before.median, before.shift);
  const double growth = after.median - before.median;
  if (std::abs(growth) > margin) {
    const double widening = widening_for(points);
    const bool is_sure = growth > 0 ? exceeds(after, before, widening) : exceeds(before, after, widening);
    if (!is_sure || change.is_explained_by_disturbance(options.by)) return unclear;
    return growth > 0 ? slower : faster;
  }
  // Intervals that are wider than the margin could have hidden a change beyond it.
  const double reach = (before.high - before.low + after.high - after.low) / 2;
  return std::abs(growth) <= before.shift || reach <= margin ? same : unclear;
}

Change::Verdict judge(const Change& change, const CompareOptions& options, std::size_t points) {
  if (change.old_row == nullptr) return is_bad(change.new_row->status()) ? broken : added;
  if (change.new_row == nullptr) return lost;
  const Status before = change.old_row->status(), after = change.new_row->status();
  if (is_bad(after)) return is_bad(before) ? same : broken;
  if (after == Status::skipped) return before == Status::skipped ? same : lost;
  if (!is_timed(before)) return is_bad(before) ? fixed : added;
  if (!change.new_time)
    return change.old_time ? lost : unclear;  // Timed, but without its transfers or energy.
  if (!change.old_time) return added;
  if (change.turns == nullptr) return judge_times(change, options, points);
  constexpr std::array of_findings{slower, faster, same, unclear};
  return of_findings.at(static_cast<std::size_t>(change.turns->finding(options.threshold, points)));
}

// A new point is held against any old row of its problem.
void note_changed_outputs(std::vector<Change>& changes, const Rows& old_rows) {
  std::unordered_map<std::string_view, std::string_view> of_problem;
  for (const Row& row : old_rows) {
    if (!row["expected"].empty()) of_problem.emplace(row["problem"], row["expected"]);
  }
  for (Change& change : changes) {
    const auto any =
        change.new_row == nullptr ? of_problem.end() : of_problem.find((*change.new_row)["problem"]);
    if (any == of_problem.end()) continue;
    const Row* old = change.old_row;
    const bool has_own = old != nullptr && (*old)["problem"] == any->first && !(*old)["expected"].empty();
    change.changed_outputs =
        changed_outputs(has_own ? (*old)["expected"] : any->second, (*change.new_row)["expected"]);
  }
}

// A time means nothing for another answer. If the user allows the change, a slowdown must still show.
Change::Verdict with_outputs(Change::Verdict verdict, const Change& change, const CompareOptions& options) {
  const bool is_worse = verdict == broken || verdict == lost || (verdict == slower && options.allow_changed);
  return !change.has_other_answer() || is_worse ? verdict : changed;
}

// A comparison that has compared nothing must not pass. CPU rows always have a total time. If some GPU rows
// lack one, at least one GPU point must have been compared.
void require_a_comparison(const std::vector<Change>& changes, std::span<const ResultsFile> files, By by) {
  const bool needs_gpu = std::ranges::any_of(changes, &Change::lacks_figure);
  const auto counts = [&](const Change& each) {
    return each.is_timed_twice() && (each.row().on_gpu() || !needs_gpu);
  };
  if (std::ranges::any_of(changes, counts)) return;
  const auto was_mended = [](const Change& each) { return each.verdict == fixed || each.verdict == changed; };
  if (std::ranges::any_of(changes, was_mended)) return;
  throw InputError(
      "no {}point has {} in both {} and {}, so there is nothing to compare", needs_gpu ? "GPU " : "",
      by == By::energy ? "an energy" : fmt::format("a {} time", name_of(by)), files[0].name, files[1].name);
}

}  // namespace

std::optional<double> Change::ratio() const {
  if (!old_time || !new_time || old_time->median <= 0 || new_time->median <= 0) return std::nullopt;
  return turns != nullptr ? turns->ratio().median : new_time->median / old_time->median;
}

bool Change::is_explained_by_disturbance(By by) const {
  const bool has_grown = new_time->median > old_time->median;
  const Row &slower = *(has_grown ? new_row : old_row), &faster = *(has_grown ? old_row : new_row);
  const auto [least, most] = std::minmax(old_time->median, new_time->median);
  const double clocks = clock_ratio(faster, slower);
  return !one_sided_disturbances(slower, faster, by).empty() || (clocks > 1 && most <= 1.01 * clocks * least);
}

bool Change::has_two_kinds_of_time() const {
  return is_timed_twice() && old_row->time_kind() != new_row->time_kind();
}

Strings Change::differences() const {
  Strings found;
  if (old_row == nullptr || new_row == nullptr) return found;
  if (has_other_answer()) found.emplace_back("outputs");
  for (const auto& [column, what] : {std::pair<ColumnName, const char*>(ColumnName("point"), "winner"),
                                     {ColumnName("problem"), "inputs"},
                                     {ColumnName("measure"), "settings"},
                                     {ColumnName("device"), "device"},
                                     {ColumnName("driver"), "driver"}}) {
    if ((*old_row)[column] != (*new_row)[column]) found.emplace_back(what);
  }
  const std::string_view old_threads = (*old_row)["cpu_threads"], new_threads = (*new_row)["cpu_threads"];
  if (!old_threads.empty() && !new_threads.empty() && old_threads != new_threads)
    found.emplace_back("threads");
  if (clock_ratio(*old_row, *new_row) != 1) found.emplace_back("clock");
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

Comparison judge_changes(std::vector<Change> changes, const CompareOptions& options) {
  Comparison result{std::move(changes)};
  const auto points =
      static_cast<std::size_t>(std::ranges::count_if(result.changes, &Change::is_timed_twice));
  for (Change& change : result.changes) {
    const Change::Verdict verdict = change.verdict =
        with_outputs(judge(change, options, points), change, options);
    result.fails = result.fails || verdict == slower || verdict == broken ||
                   (verdict == lost && !options.allow_lost) ||
                   (change.has_other_answer() && !options.allow_changed);
  }
  return result;
}

Comparison compare_results(std::span<const ResultsFile> files, const CompareOptions& options) {
  std::vector<Change> changes = pair_up(files[0].rows, files[1].rows, options.by);
  note_changed_outputs(changes, files[0].rows);
  Comparison result = judge_changes(std::move(changes), options);
  if (!result.fails) require_a_comparison(result.changes, files, options.by);
  result.warnings = warnings_about(result.changes, files, options.by);
  return result;
}

}  // namespace warpsweep
