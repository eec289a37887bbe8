#include "cli/verdicts.hpp"

#include <cmath>

#include "cli/answers.hpp"
#include "cli/console.hpp"

namespace warpsweep {
namespace {

using ByVerdict = std::map<Change::Verdict, std::vector<const Change*>>;

double parse_threshold(std::string_view typed) {
  const std::string_view text = trim(typed);
  const auto percent =
      text.ends_with('%') ? parse<double>(trim(text.substr(0, text.size() - 1))) : std::nullopt;
  if (!percent || !std::isfinite(*percent) || *percent < 0)
    throw InputError("--threshold takes a number followed by %, such as 2% or 0.5%, not {}", quote(typed));
  return *percent / 100;
}

std::string cell_of(const Row* row, std::string_view column) {
  return std::string(row != nullptr ? (*row)[column] : "");
}

std::optional<double> median_of(const std::optional<Estimate>& time) {
  return time ? std::optional(time->median) : std::nullopt;
}

std::optional<Estimate> ratio_of_turns(const Change& change) {
  return change.turns != nullptr ? std::optional(change.turns->ratio()) : std::nullopt;
}

std::string timing_of(const Change& change, By by) {
  if (by == By::energy || !change.is_timed_twice() || !change.row().on_gpu()) return "";
  return name_of(by == By::total ? TimeKind::single : change.time_kind());
}

void print_csv(const std::vector<Change>& changes, const Strings& identity, By by) {
  Strings cells = identity;
  add_missing(cells, split(by == By::energy ? "verdict old_mj new_mj" : "verdict old_us new_us"));
  add_missing(cells,
              split("ratio old_status new_status old_device new_device "
                    "differences point old_caveats new_caveats old_point timing ratio_low ratio_high"));
  print_csv_line(cells);
  for (const Change& change : changes) {
    cells.clear();
    for (const std::string& column : identity) cells.emplace_back(change.row()[column]);
    append(cells, {name_of(change.verdict), cost_cell(by, median_of(change.old_time)),
                   cost_cell(by, median_of(change.new_time)), decimal(change.ratio(), 4),
                   cell_of(change.old_row, "status"), cell_of(change.new_row, "status"),
                   cell_of(change.old_row, "device"), cell_of(change.new_row, "device"),
                   join(change.differences(), " "), cell_of(&change.row(), "point"),
                   cell_of(change.old_row, "caveats"), cell_of(change.new_row, "caveats"),
                   cell_of(change.old_row, "point"), timing_of(change, by)});
    const std::optional<Estimate> ratio = ratio_of_turns(change);
    append(cells, {ratio ? decimal(ratio->low, 4) : "", ratio ? decimal(ratio->high, 4) : ""});
    print_csv_line(cells);
  }
}

Strings line_of(const Change& change, bool with_device, By by) {
  const auto time_or_status = [by](const Row* row, const std::optional<Estimate>& time) {
    const std::string caveats = cell_of(row, "caveats");
    return time ? format_cost(by, time->median) + (caveats.empty() ? "" : " (" + caveats + ")")
                : cell_of(row, "status");
  };
  const std::optional<double> ratio = change.ratio();
  std::string message = change.new_time ? "" : printable(cell_of(change.new_row, "message"), 80);
  if (contains(change.differences(), "winner"))
    message = "the old winner was " + change.old_row->point().label();
  if (!change.changed_outputs.empty() && change.verdict != Change::Verdict::broken)
    message = "the reference gives other values for " + printable(join(change.changed_outputs), 60);
  if (!change.changed_answer.empty()) message = printable(change.changed_answer, 100);
  const std::optional<Estimate> turns = ratio_of_turns(change);
  const auto percent = [&](double share) {
    return fmt::format("{:+.{}f}%", 100 * (share - 1), turns ? 2 : 1);
  };
  return {name_of(change.verdict),
          change.row().point().label(),
          with_device ? cell_of(&change.row(), "device") : "",
          time_or_status(change.old_row, change.old_time),
          time_or_status(change.new_row, change.new_time),
          ratio ? percent(*ratio) : "",
          turns ? percent(turns->low) + " to " + percent(turns->high) : "",
          join(change.differences()),
          message};
}

// The largest changes of each verdict. Those that are the same are shown only if they have an interval.
void print_changes(ByVerdict grouped, bool with_device, By by) {
  constexpr std::size_t max_lines_per_verdict = 100;
  std::erase_if(grouped[Change::Verdict::same], [](const Change* each) { return each->turns == nullptr; });
  std::vector<Strings> lines{
      {"verdict", "point", "device", "old", "new", "change", "95% interval", "also differs", "message"}};
  for (auto& [verdict, changes] : grouped) {
    std::ranges::stable_sort(
        changes, {}, [](const Change* each) { return -std::abs(std::log(each->ratio().value_or(1))); });
    for (const Change* change : changes | std::views::take(max_lines_per_verdict))
      lines.push_back(line_of(*change, with_device, by));
    if (changes.size() > max_lines_per_verdict) {
      lines.push_back({name_of(verdict), fmt::format("... and {} more; --csv prints all",
                                                     changes.size() - max_lines_per_verdict)});
      lines.back().resize(lines[0].size());
    }
  }
  if (lines.size() == 1) return;
  print_list(lines, {"verdict", "point"});
  print("\n");
}

std::string summary(const Comparison& comparison, const ByVerdict& grouped, By by) {
  Strings counts;
  for (const auto& [verdict, each] : grouped)
    counts.push_back(fmt::format("{} {}", each.size(), name_of(verdict)));
  std::string text = join(counts);
  for (const bool on_gpu : {true, false}) {
    if (const auto [mean, count] = comparison.mean_ratio(on_gpu); count != 0)
      text += fmt::format("\ngeometric mean of new over old {}{}, over {}: {:.4f}", name_of(by),
                          by == By::energy ? "" : " time", counted(count, on_gpu ? "GPU point" : "CPU point"),
                          mean);
  }
  return text;
}

}  // namespace

Verdicts::Verdicts(Options& options, const char* usual_threshold) : threshold_(usual_threshold) {
  options.value("threshold", usual_threshold, threshold_, "the least change that counts");
  options.flag("allow-lost", rule_.allow_lost, "pass although points are missing or newly skipped");
  options.flag("allow-changed", rule_.allow_changed,
               "pass although the expected outputs of a problem have changed");
  options.flag("csv", csv_, "print CSV, with a line for every point");
}

CompareOptions Verdicts::rule() const {
  CompareOptions rule = rule_;
  rule.threshold = parse_threshold(threshold_);
  return rule;
}

ExitStatus Verdicts::show(const Comparison& comparison, By by, const Strings& identity,
                          bool with_device) const {
  ByVerdict grouped;
  for (const Change& change : comparison.changes) grouped[change.verdict].push_back(&change);
  if (csv_) {
    print_csv(comparison.changes, identity, by);
    say(summary(comparison, grouped, by));
  } else {
    print_changes(grouped, with_device, by);
    print(summary(comparison, grouped, by) + "\n");
  }
  for (const std::string& warning : comparison.warnings) say("warning: " + warning);
  return comparison.fails ? ExitStatus::bad_rows : ExitStatus::fine;
}

}  // namespace warpsweep
