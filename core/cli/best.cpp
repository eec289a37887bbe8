#include <future>

#include "analysis/doubts.hpp"
#include "analysis/limits.hpp"
#include "analysis/results_file.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/covers.hpp"
#include "cli/sweep_options.hpp"
#include "export/export.hpp"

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

std::vector<Cover> covers_of(const std::vector<Workload>& workloads, std::size_t count) {
  auto covers = each_of(workloads, [&](const Workload& each) {
    return count != 0 ? choose_cover(each, count) : all_winners(each);
  });
  if (!covers.empty() && std::ranges::all_of(covers, [](const Cover& each) { return each.chosen.empty(); }))
    throw InputError("every configuration went wrong for some problem, so none serves all");
  return covers;
}

}  // namespace

ExitStatus best_command(const Strings& words) {
  std::optional<std::string> by_name, top, cover, exported;
  bool overall = false, csv = false;
  Options options("warpsweep best RESULTS.csv|SWEEP.yaml [--top N | --cover K] [OPTIONS]",
                  "Shows the winner for each problem, GPU model and cache state, and what ties with it.\n"
                  "A sweep file stands for the results file that `run` writes by default.");
  options.value("by", "total|kernel|energy", by_name,
                "what to rank by (default total, or kernel if transfers were not timed); kernel and energy "
                "give a winner for each memory mode");
  options.value("top", "N", top, "show the N best of each problem, and the best of each other variant");
  options.value("cover", "K", cover, "show the K configurations that together serve all problems best");
  options.flag("overall", overall, "the same as --cover 1");
  options.value("export", "FILE", exported,
                "also write the winners or the cover to a .hpp, .py or .json file, for an application");
  options.flag("csv", csv, "print CSV, with every tie");
  const Strings names = options.parse(words, 1, 1);

  if (int{top.has_value()} + int{cover.has_value()} + int{overall} > 1)
    throw InputError("give only one of --top, --cover and --overall");
  const std::size_t top_count = top ? count_in(*top, "--top") : 0;
  const std::size_t cover_count = cover ? count_in(*cover, "--cover") : overall ? 1 : 0;
  const std::optional<By> by = parse_by(by_name);
  const std::vector<ResultsFile> files = read_results(results_files(names), say);
  const Rows& rows = files[0].rows;
  auto finding_axes = std::async(std::launch::async | std::launch::deferred, [&] { return Axes(rows); });
  const std::vector<Contest> contests = find_best(rows, by);
  say_what_is_left_out(files[0], contests, by);
  const Axes axes = finding_axes.get();
  const auto workloads =
      cover_count != 0 || exported ? workloads_of(rows, contests, axes) : std::vector<Workload>();
  const std::vector<Cover> covers = covers_of(workloads, cover_count);
  if (exported) {
    export_covers(*exported, rows, covers, axes);
    warn_of_export(covers, axes);
    say("wrote " + *exported);
  }
  if (top || cover_count != 0) {
    const std::vector<Listed> listed = top ? list_top(contests, top_count) : list_covers(covers);
    csv ? print_listed_csv(listed, axes, identity_columns(files)) : print_listed(listed, axes);
  } else if (csv) {
    print_csv(contests, axes, identity_columns(files));
  } else {
    print_winners(contests, axes);
  }
  if (cover_count != 0) {
    const Notice print_line([](std::string_view line) { print("{}\n", line); });
    for (const Cover& each : covers) summarise_cover(each, cover_count, rows, axes, csv ? say : print_line);
    warn_of_covers(covers, cover_count, axes);
  }
  return ExitStatus::fine;
}

}  // namespace warpsweep
