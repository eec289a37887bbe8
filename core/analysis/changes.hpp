// What has changed from one results file to another.
#pragma once

#include "analysis/paired.hpp"
#include "analysis/results_file.hpp"

namespace warpsweep {

struct Change {
  // The worst verdict comes first.
  enum class Verdict : std::uint8_t { broken, changed, slower, lost, unclear, faster, fixed, added, same };

  const Row* old_row = nullptr;  // One of the two may be missing.
  const Row* new_row = nullptr;
  Verdict verdict = Verdict::same;
  std::optional<Estimate> old_time, new_time;  // They are of one kind.
  Strings changed_outputs;     // Those whose expected values differ, although the problem is the same.
  std::string changed_answer;  // How the new code's outputs differ from the old reference's, if they do.
  const PairedTimes* turns = nullptr;  // Set if the two were measured in turns.

  const Row& row() const { return new_row != nullptr ? *new_row : *old_row; }
  bool has_other_answer() const { return !changed_outputs.empty() || !changed_answer.empty(); }
  bool is_timed_twice() const { return old_time && new_time; }
  // The new row is timed, but has no total or no energy to compare.
  bool lacks_figure() const { return new_row != nullptr && is_timed(new_row->status()) && !new_time; }
  bool has_two_kinds_of_time() const;
  TimeKind time_kind() const { return has_two_kinds_of_time() ? TimeKind::single : row().time_kind(); }
  bool is_explained_by_disturbance(By by) const;  // Or by the clock. Both rows must have a time.
  std::optional<double> ratio() const;            // New over old.
  // What else differs between the two rows, and could explain a change of time: "inputs", say.
  Strings differences() const;
};

inline const Strings verdict_names{"broken", "changed", "slower", "lost", "unclear",
                                   "faster", "fixed",   "added",  "same"};

inline const std::string& name_of(Change::Verdict verdict) {
  return verdict_names.at(static_cast<std::size_t>(verdict));
}

struct CompareOptions {
  By by = By::kernel;
  double threshold = 0.02;  // The least change that counts, as a share of the old time or energy.
  bool allow_lost = false;
  bool allow_changed = false;
};

struct Comparison {
  std::vector<Change> changes;  // As pair_up() gives them.
  bool fails = false;
  Strings warnings;

  // The geometric mean of new over old time, and the number of points that it is taken over.
  std::pair<double, std::size_t> mean_ratio(bool on_gpu) const;
};

// Kernel time, or energy if that is what every row of the new file was searched by.
By usual_comparison(std::span<const ResultsFile> files);

// Gives the changes their verdicts. The comparison has no warnings yet.
Comparison judge_changes(std::vector<Change> changes, const CompareOptions& options);

// Compares the second of two files with the first. Throws InputError if they have nothing to compare.
Comparison compare_results(std::span<const ResultsFile> files, const CompareOptions& options);

// Decides which rows of two files are compared with each other. Those of a sweep pair by their point. A
// search visits other points each time, so where either file has one, the problem's two winners pair instead.
// The changes have their rows and times, and no verdicts yet. They are in the order of the old file.
std::vector<Change> pair_up(const Rows& old_rows, const Rows& new_rows, By by);

// A warning for each reason to doubt a comparison's verdicts, with the number of points that it applies to.
Strings warnings_about(const std::vector<Change>& changes, std::span<const ResultsFile> files, By by);

}  // namespace warpsweep
