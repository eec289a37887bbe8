#include "cover/forecast.hpp"

#include <random>

namespace warpsweep {

double Slowdowns::geometric_mean() const {
  double sum = 0;
  for (const double each : known) sum += std::log(each);
  return std::exp(sum / static_cast<double>(known.size()));
}

Slowdowns slowdowns_of(const Cover& cover) {
  Slowdowns all;
  for (std::size_t problem = 0; const std::vector<Cover::Option>& options : cover.options()) {
    if (cover.workload->shares[problem++] == 0) continue;
    if (options.empty()) {
      ++all.unknown;
    } else {
      all.known.push_back(options[0].time.slowdown);
    }
  }
  return all;
}

double total_slowdown(const Cover& cover) {
  double own = 0, least = 0;
  for (const std::vector<Cover::Option>& options : cover.options()) {
    if (options.empty()) continue;
    least += cover.workload->shares[options[0].time.problem];
    own += cover.workload->shares[options[0].time.problem] * options[0].time.slowdown;
  }
  return own / least;
}

Slowdowns forecast(const Workload& workload, std::size_t count, const ExportedFields& fields) {
  constexpr std::size_t min_problems = 5;
  std::vector<std::size_t> problems =
      those_of(indices(0, workload.problems.size()), [&](std::size_t i) { return workload.shares[i] != 0; });
  if (problems.size() < min_problems) return {};
  // In the order of a grid of shapes, one fold could hold a whole line of the grid.
  std::ranges::shuffle(problems, std::mt19937_64(problems.size()));
  const std::size_t folds = std::min<std::size_t>(problems.size(), problems.size() < 100 ? 20 : 5);

  Slowdowns all;
  for (std::size_t fold = 0; fold < folds; ++fold) {
    std::vector<std::size_t> held_out;
    for (std::size_t i = fold; i < problems.size(); i += folds) held_out.push_back(problems[i]);
    std::ranges::sort(held_out);
    const Cover cover = choose_cover(workload, count, held_out);
    const LookupTables tables({&cover, 1}, fields, {}, held_out);
    for (const std::size_t problem : held_out) {
      const std::optional<std::size_t> choice = tables.choose(StatedProblem::of(*workload.problems[problem]));
      const auto is_its = [&](const Workload::Time& time) { return time.problem == problem; };
      if (const Workload::Time* time =
              choice ? find_where(tables.candidates[*choice]->times, is_its) : nullptr) {
        all.known.push_back(time->slowdown);
      } else {
        ++all.unknown;
      }
    }
  }
  return all;
}

}  // namespace warpsweep
