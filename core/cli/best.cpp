#include "analysis/doubts.hpp"
#include "analysis/limits.hpp"
#include "analysis/results_file.hpp"
#include "cli/answers.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "report/export.hpp"

namespace warpsweep {
namespace {

void print_csv(const std::vector<Contest>& contests, const Axes& axes, Strings copied) {
  add_missing(copied, split("device status answer kernel_us total_us ceiling_pct point problem"));
  Strings cells = copied;
  add_missing(cells, split("by speedup_baseline speedup_cpu ties tied caveats energy_mj gflop_per_s binding "
                           "binding_pct timing single_us host_us"));
  print_csv_line(cells);
  for (const Contest& contest : contests) {
    const Row winner = winner_as_ranked(contest);
    cells.clear();
    for (const std::string& column : copied)
      cells.emplace_back(column == "total_us" ? decimal(contest.total_us, 3) : winner[column]);
    const Strings tied = each_of(contest.ties, [&](const Row* row) { return axes.configuration(*row); });
    const std::optional<BindingCeiling> ceiling = binding_ceiling(winner);
    append(cells,
           {name_of(contest.by), decimal(contest.over_baseline, 4), decimal(contest.over_cpu, 4),
            std::to_string(tied.size()), join(tied, "; "), contest.caveats, std::string(winner["energy_mj"]),
            std::string(winner["gflop_per_s"]), ceiling ? ceiling->name : "",
            ceiling ? decimal(ceiling->pct, 2) : "", std::string(winner["timing"]),
            std::string(winner["single_us"]), std::string(winner["host_us"])});
    print_csv_line(cells);
  }
}

void say_what_is_left_out(const ResultsFile& file, const std::vector<Contest>& contests,
                          std::optional<By> by) {
  StatusCounts untimed;
  std::size_t lacking = 0;
  for (const Row& row : file.rows) {
    if (!is_timed(row.status())) untimed.add(row.status());
    lacking += by && is_timed(row.status()) && !row.cost(*by) ? 1 : 0;
  }
  if (contests.empty() && lacking != 0 && by == By::energy)
    throw InputError("no row of {} has an energy; run GPU variants with `measure: {{energy: true}}`",
                     file.name);
  if (contests.empty() && lacking != 0)
    throw InputError("no row of {} has a total, since transfers were not timed; use --by kernel", file.name);
  if (contests.empty() && doubt_warning(file.rows))
    throw InputError("{} has no winner, since the reference is in doubt", file.name);
  if (contests.empty()) throw InputError("{} has no timed row: {}", file.name, untimed.text());
  if (const auto count =
          std::ranges::count_if(contests, [](const Contest& each) { return each.winner->is_unconfirmed(); }))
    say("warning: a search was stopped before it had confirmed {}; run it again to finish it",
        counted(count, "winner"));
  warn_of_unaudited(contests);
  if (untimed.total() != 0) say("left out: " + untimed.text());
  if (lacking != 0)
    say("left out: {} without {}", counted(lacking, "row"), by == By::energy ? "an energy" : "a total");
}

}  // namespace

ExitStatus best_command(const Strings& words) {
  std::optional<std::string> by_name, top, exported;
  bool overall = false, csv = false;
  Options options(
      "warpsweep best RESULTS.csv [--by total|kernel|energy] [--top N | --overall] [--export FILE] [--csv]",
      "Shows the winner for each problem, GPU model and cache state, and what ties with it.");
  options.value("by", "total|kernel|energy", by_name,
                "what to rank by (default total, or kernel if transfers were not timed); kernel and energy "
                "give a winner for each memory mode");
  options.value("top", "N", top, "show the N best of each problem, and the best of each other variant");
  options.flag("overall", overall,
               "show the one configuration whose worst slowdown over all problems is least");
  options.value("export", "FILE", exported,
                "also write the winners to a .json file, or to a C++ header with a function that finds the "
                "nearest problem's winner");
  options.flag("csv", csv, "print CSV, with every tie");
  const Strings names = options.parse(words, 1, 1);

  if (overall && (top || exported)) throw InputError("--overall goes with neither --top nor --export");
  const std::size_t top_count = top ? count_in(*top, "--top") : 0;
  const std::optional<By> by = parse_by(by_name);
  const std::vector<ResultsFile> files = read_results(names, say);
  const std::vector<Contest> contests = find_best(files[0].rows, by);
  say_what_is_left_out(files[0], contests, by);
  const Axes axes(files[0].rows);
  if (exported) {
    export_winners(*exported, files[0].rows, contests, axes);
    say("wrote " + *exported);
  }
  if (top || overall) {
    const std::vector<Listed> listed =
        top ? list_top(contests, top_count) : list_overall(find_overall(files[0].rows, contests, axes));
    csv ? print_listed_csv(listed, axes, identity_columns(files)) : print_listed(listed, axes);
    const auto lacks_audit = [](const Listed& each) { return each.cost && each.row->lacks_audit(); };
    if (const auto count = overall ? std::ranges::count_if(listed, lacks_audit) : 0)
      say("warning: the choice has not been audited for {}, where it is not the winner; `run --point` audits "
          "a point",
          counted(count, "problem"));
    if (std::ranges::any_of(listed, [](const Listed& each) { return !each.cost; }))
      say("no configuration has a time for every problem; measure the winners on all of them, in a sweep "
          "without `search`");
  } else if (csv) {
    print_csv(contests, axes, identity_columns(files));
  } else {
    print_winners(contests, axes);
  }
  return ExitStatus::fine;
}

}  // namespace warpsweep
