#include <algorithm>
#include <cmath>

#include "analysis/changes.hpp"
#include "cli/answers.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "results/mixtures.hpp"

namespace warpsweep {
namespace {

using Changes = std::vector<Change>;
using Judged = std::map<Change::Verdict, std::vector<const Change*>>;

double parse_threshold(std::string_view typed) {
  const std::string_view text = trim(typed);
  const auto percent =
      text.ends_with('%') ? parse<double>(trim(text.substr(0, text.size() - 1))) : std::nullopt;
  if (!percent || !std::isfinite(*percent) || *percent < 0)
    throw InputError("--threshold takes a percentage with its sign, such as 2% or 0.5%; not {}",
                     quote(typed));
  return *percent / 100;
}

std::string cell_of(const Row* row, std::string_view column) {
  return std::string(row != nullptr ? (*row)[column] : "");
}

std::optional<double> median_of(const std::optional<Estimate>& time) {
  return time ? std::optional(time->median) : std::nullopt;
}

void print_csv(const Changes& changes, const Strings& identity) {
  Strings cells = identity;
  std::ranges::copy(
      split("verdict old_us new_us ratio old_status new_status old_device new_device differences point"),
      std::back_inserter(cells));
  print_csv_line(cells);
  for (const Change& change : changes) {
    cells.clear();
    for (const std::string& column : identity) cells.emplace_back(change.row()[column]);
    cells.insert(cells.end(), {name_of(change.verdict), decimal(median_of(change.old_time), 3),
                               decimal(median_of(change.new_time), 3), decimal(change.ratio(), 4),
                               cell_of(change.old_row, "status"), cell_of(change.new_row, "status"),
                               cell_of(change.old_row, "device"), cell_of(change.new_row, "device"),
                               join(change.differences(), " "), cell_of(&change.row(), "point")});
    print_csv_line(cells);
  }
}

Strings line_of(const Change& change, bool with_device) {
  const auto time_or_status = [](const Row* row, const std::optional<Estimate>& time) {
    return time ? format_microseconds(time->median) : cell_of(row, "status");
  };
  const std::optional<double> ratio = change.ratio();
  return {name_of(change.verdict),
          change.row().point().label(),
          with_device ? cell_of(&change.row(), "device") : "",
          time_or_status(change.old_row, change.old_time),
          time_or_status(change.new_row, change.new_time),
          ratio ? fmt::format("{:+.1f}%", 100 * (*ratio - 1)) : "",
          join(change.differences()),
          change.new_time ? "" : printable(cell_of(change.new_row, "message"), 80)};
}

// The largest changes of each verdict, but none that are the same.
void print_changes(Judged judged, bool with_device) {
  constexpr std::size_t max_lines_per_verdict = 100;
  judged.erase(Change::Verdict::same);
  std::vector<Strings> lines{
      {"verdict", "point", "device", "old", "new", "change", "also differs", "message"}};
  for (auto& [verdict, changes] : judged) {
    std::ranges::stable_sort(
        changes, {}, [](const Change* each) { return -std::abs(std::log(each->ratio().value_or(1))); });
    for (const Change* change : std::span(changes).first(std::min(changes.size(), max_lines_per_verdict)))
      lines.push_back(line_of(*change, with_device));
    if (changes.size() > max_lines_per_verdict) {
      lines.push_back({name_of(verdict), fmt::format("... and {} more; --csv prints all",
                                                     changes.size() - max_lines_per_verdict)});
      lines.back().resize(lines[0].size());
    }
  }
  if (lines.size() == 1) return;
  print_table(lines);
  print("\n");
}

std::string summary(const Changes& changes, const Judged& judged, By by) {
  Strings counts;
  for (const auto& [verdict, each] : judged)
    counts.push_back(fmt::format("{} {}", each.size(), name_of(verdict)));
  std::string text = join(counts);
  for (const bool on_gpu : {true, false}) {
    double logarithms = 0;
    std::size_t timed = 0;
    for (const Change& change : changes) {
      const std::optional<double> ratio = change.ratio();
      if (!ratio || change.row().on_gpu() != on_gpu) continue;
      logarithms += std::log(*ratio);
      ++timed;
    }
    if (timed == 0) continue;
    text += fmt::format("\ngeometric mean of new over old {} time, over {}: {:.4f}", name_of(by),
                        counted(timed, on_gpu ? "GPU point" : "CPU point"),
                        std::exp(logarithms / static_cast<double>(timed)));
  }
  return text;
}

bool is_timed_twice(const Change& change) { return change.old_time && change.new_time; }

bool lacks_total(const Change& change) {
  return change.new_row != nullptr && is_timed(change.new_row->status()) && !change.new_time;
}

void warn_of_doubts(const Changes& changes) {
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
    if (change.verdict == Change::Verdict::unclear && is_timed_twice(change) &&
        (change.old_time->interval_is_assumed || change.new_time->interval_is_assumed))
      ++doubts
          ["fewer than six samples leave the verdict unclear; raise measure.max_time, or set "
           "measure.samples"];
    if (is_bad(before.status()) && is_bad(after.status()))
      ++doubts["both files have a wrong, failed or timeout row"];
    if (!before["run"].empty() && before["run"] == after["run"])
      ++doubts["both files have one and the same measurement, as after a run without --fresh"];
  }
  for (const auto& [doubt, count] : doubts)
    say(fmt::format("warning: for {}, {}", counted(count, "point"), doubt));
}

// A gate that has compared nothing must not pass. A CPU row always has a total, so it does not count where
// the GPU's lack theirs.
void require_a_comparison(const Changes& changes, const Strings& names, By by) {
  const bool needs_gpu = std::ranges::any_of(changes, lacks_total);
  const auto counts = [&](const Change& each) {
    return is_timed_twice(each) && (each.row().on_gpu() || !needs_gpu);
  };
  if (std::ranges::any_of(changes, counts)) return;
  const auto was_mended = [](const Change& each) { return each.verdict == Change::Verdict::fixed; };
  if (std::ranges::any_of(changes, was_mended)) return;
  throw InputError("no {}point has a {} time in both {} and {}, so there is nothing to compare",
                   needs_gpu ? "GPU " : "", name_of(by), names[0], names[1]);
}

}  // namespace

ExitStatus compare_command(const Strings& words) {
  std::optional<std::string> by_name;
  std::string threshold = "2%";
  bool allow_lost = false;
  bool csv = false;
  Options options("warpsweep compare OLD.csv NEW.csv [OPTIONS]",
                  "Gives each point a verdict. The exit status is 1 if one is slower, broken or lost.");
  options.value("by", "kernel|total", by_name, "the time to compare (default kernel)");
  options.value("threshold", "2%", threshold, "the least change that counts");
  options.flag("allow-lost", allow_lost, "pass although points are missing or newly skipped");
  options.flag("csv", csv, "print CSV, with a line for every point");
  const auto names = options.parse(words, 2, 2);
  if (!names) return ExitStatus::fine;

  const By by = parse_by(by_name).value_or(By::kernel);
  const double least = parse_threshold(threshold);
  const std::vector<ResultsFile> files = read_results(*names);
  const Changes changes = find_changes(files[0].rows, files[1].rows, by, least);
  Judged judged;
  for (const Change& change : changes) judged[change.verdict].push_back(&change);
  using enum Change::Verdict;
  const bool fails =
      judged.contains(slower) || judged.contains(broken) || (judged.contains(lost) && !allow_lost);
  if (!fails) require_a_comparison(changes, *names, by);

  if (csv) {
    print_csv(changes, identity_columns(files));
    say(summary(changes, judged, by));
  } else {
    print_changes(judged, mixed_gpus(files[0].rows) || mixed_gpus(files[1].rows));
    print(summary(changes, judged, by) + "\n");
  }
  warn_of_doubts(changes);
  return fails ? ExitStatus::bad_rows : ExitStatus::fine;
}

}  // namespace warpsweep
