#include "analysis/results_file.hpp"
#include "cli/answers.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"

namespace warpsweep {
namespace {

void print_csv(const std::vector<Contest>& contests, const Axes& axes, Strings copied) {
  add_missing(copied, split("device status answer kernel_us total_us ceiling_pct point problem"));
  Strings cells = copied;
  add_missing(cells, split("by speedup_baseline speedup_cpu ties tied caveats"));
  print_csv_line(cells);
  for (const Contest& contest : contests) {
    cells.clear();
    for (const std::string& column : copied)
      cells.emplace_back(column == "total_us" ? decimal(contest.total_us, 3) : (*contest.winner)[column]);
    Strings tied;
    for (const Row* row : contest.ties) tied.push_back(axes.configuration(*row));
    cells.insert(cells.end(),
                 {name_of(contest.by), decimal(contest.over_baseline, 4), decimal(contest.over_cpu, 4),
                  std::to_string(tied.size()), join(tied, "; "), contest.caveats});
    print_csv_line(cells);
  }
}

void say_what_is_left_out(const ResultsFile& file, const std::vector<Contest>& contests,
                          std::optional<By> by) {
  StatusCounts untimed;
  std::size_t without_total = 0;
  for (const Row& row : file.rows) {
    if (!is_timed(row.status())) untimed.add(row.status());
    without_total += by == By::total && is_timed(row.status()) && row["total_us"].empty() ? 1 : 0;
  }
  if (contests.empty() && without_total != 0)
    throw InputError("no row of {} has a total, since transfers were not timed; use --by kernel", file.name);
  if (contests.empty()) throw InputError("{} has no timed row: {}", file.name, untimed.text());
  if (untimed.total() != 0) say("left out: " + untimed.text());
  if (without_total != 0) say(fmt::format("left out: {} without a total", counted(without_total, "row")));
}

}  // namespace

ExitStatus best_command(const Strings& words) {
  std::optional<std::string> by_name;
  bool csv = false;
  Options options("warpsweep best RESULTS.csv [--by total|kernel] [--csv]",
                  "Shows the winner for each problem, GPU model and cache state, and what ties with it.");
  options.value("by", "total|kernel", by_name,
                "the default is total where transfers were timed; kernel times compete within a memory mode");
  options.flag("csv", csv, "print CSV, with every tie");
  const auto names = options.parse(words, 1, 1);
  if (!names) return ExitStatus::fine;

  const std::optional<By> by = parse_by(by_name);
  const std::vector<ResultsFile> files = read_results(*names, say);
  const std::vector<Contest> contests = find_best(files[0].rows, by);
  say_what_is_left_out(files[0], contests, by);
  const Axes axes(files[0].rows);
  if (csv) {
    print_csv(contests, axes, identity_columns(files));
  } else {
    print_winners(contests, axes);
  }
  return ExitStatus::fine;
}

}  // namespace warpsweep
