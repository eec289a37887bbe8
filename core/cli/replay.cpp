#include "analysis/recordings.hpp"
#include "cli/answers.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "system/parallel.hpp"

namespace warpsweep {
namespace {

using Visits = std::vector<std::vector<std::size_t>>;  // For each seed.

void print_visits(const RecordedProblem& problem, const Visits& visits) {
  for (std::size_t seed = 0; seed < visits.size(); ++seed) {
    for (std::size_t step = 0; step < visits[seed].size(); ++step)
      print_verbatim(fmt::format("{},{},{}\n", seed + 1, step + 1, problem.rows[visits[seed][step]]));
  }
}

// A line for the budget, and for a half, a quarter and an eighth of it.
void add_summary(const RecordedProblem& problem, const Visits& visits, std::vector<Strings>& lines) {
  for (const std::size_t part : {8, 4, 2, 1}) {
    const std::size_t points = visits[0].size() / part;
    if (points < 10 && part != 1) continue;
    const auto shares =
        each_of(visits, [&](const auto& each) { return problem.share_of_optimum(each, points); });
    const double mean =
        std::accumulate(shares.begin(), shares.end(), 0.0) / static_cast<double>(shares.size());
    const auto near = std::ranges::count_if(shares, [](double share) { return share >= 1 / 1.02; });
    lines.push_back({problem.label, std::to_string(problem.rows.size()), std::to_string(points),
                     decimal(mean, 3), decimal(std::ranges::min(shares), 3),
                     fmt::format("{} of {}", near, shares.size())});
  }
}

}  // namespace

ExitStatus replay_command(const Strings& words) {
  std::optional<std::string> typed_points, time_column;
  std::string typed_seeds = "20";
  bool csv = false;
  Options options("warpsweep replay TABLE.csv --points N [--seeds K] [--time COLUMN] [--csv]",
                  "Runs the search on recorded times, and says how near to the optimum it comes.\n"
                  "Each figure is the optimum's time over the best time found, so 1 is the optimum.");
  options.value("points", "N", typed_points, "how many configurations each search may try");
  options.value("seeds", "K", typed_seeds, "search with the seeds 1 to K (default 20)");
  options.value("time", "COLUMN", time_column,
                "read any CSV: this column has the times, and the others are axes");
  options.flag("csv", csv,
               "print seed,step,row for each configuration tried; row 1 is the first row after the header");
  const Strings names = options.parse(words, 1, 1);
  if (!typed_points) throw InputError("give the budget, as in --points 200");
  const std::size_t points = count_in(*typed_points, "--points"), seeds = count_in(typed_seeds, "--seeds");

  const std::vector<RecordedProblem> problems = read_recordings(names[0], time_column, say);
  std::vector<Strings> lines{{"problem", "configurations", "points", "mean", "worst", "seeds within 2%"}};
  if (csv) print_verbatim("seed,step,row\n");
  for (const RecordedProblem& problem : problems) {
    Visits visits(seeds);
    parallel_ranges(seeds, 1, [&](std::size_t begin, std::size_t end) {
      for (std::size_t seed = begin; seed < end; ++seed)
        visits[seed] = replay(problem.recording, points, seed + 1);
    });
    if (csv) print_visits(problem, visits);
    add_summary(problem, visits, lines);
  }
  if (!csv) print_list(lines, {"problem"});
  return ExitStatus::fine;
}

}  // namespace warpsweep
