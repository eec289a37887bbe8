#include "analysis/best.hpp"

#include <algorithm>
#include <functional>
#include <unordered_map>

namespace warpsweep {
namespace {

struct Entrant {
  const Row* row;
  Estimate kernel;
  std::optional<Estimate> total;
};

using Entrants = std::vector<Entrant>;

// In the order in which each key first appears. Each group keeps its order.
template <class Key>
std::vector<Entrants> grouped(const Entrants& entrants, const Key& key_of) {
  std::unordered_map<std::string, std::size_t> places;
  std::vector<Entrants> groups;
  for (const Entrant& entrant : entrants) {
    const auto [place, is_new] = places.try_emplace(key_of(*entrant.row), groups.size());
    (is_new ? groups.emplace_back() : groups[place->second]).push_back(entrant);
  }
  return groups;
}

std::string memory_mode(const Row& row) {
  std::string mode(row["memory"]);
  for (const std::size_t i : row.header().identity()) {
    const std::string& column = row.header().names()[i];
    if (column.starts_with("memory.") && !row.at(i).empty() && row.at(i) != row["memory"])
      mode.append(" ").append(column).append("=").append(row.at(i));
  }
  return mode;
}

std::optional<double> speed_up(std::optional<double> other, double own) {
  return other && own > 0 ? std::optional(*other / own) : std::nullopt;
}

void keep_least(std::optional<double>& least, double time) { least = std::min(least.value_or(time), time); }

// Of the variant `cpu`, or without one the fastest CPU variant. Nothing is transferred for it.
std::optional<double> cpu_time(const Entrants& problem) {
  std::optional<double> named;
  std::optional<double> any;
  for (const Entrant& each : problem) {
    if (!each.row->on_gpu()) keep_least((*each.row)["variant"] == "cpu" ? named : any, each.kernel.median);
  }
  return named ? named : any;
}

// Each mode is sorted by kernel time. Its rows move the same bytes, so all are given the transfers of its
// first: their own differ only by noise.
Contest hold(const std::vector<Entrants>& modes, By by, std::optional<double> cpu) {
  const auto time_of = [&](const Entrants& mode) {
    return by == By::total ? *mode[0].total : mode[0].kernel;
  };
  std::vector<const Entrants*> ranked;
  for (const Entrants& mode : modes) ranked.push_back(&mode);
  std::ranges::stable_sort(ranked, {}, [&](const Entrants* mode) { return time_of(*mode).median; });

  const Entrant& winner = ranked[0]->front();
  const Estimate best = time_of(*ranked[0]);
  Contest contest{by, winner.row};
  std::optional<double> baseline;
  for (const Entrants* mode : ranked) {
    const Estimate& fastest = mode->front().kernel;
    const bool mode_ties = !differ(time_of(*mode), best);
    for (const Entrant& each : *mode) {
      if (&each != &winner && mode_ties && !differ(each.kernel, fastest)) contest.ties.push_back(each.row);
      if ((*each.row)["variant"] == "baseline")
        keep_least(baseline, time_of(*mode).median + each.kernel.median - fastest.median);
    }
  }
  contest.over_baseline = speed_up(baseline, best.median);
  if (winner.total && winner.row->on_gpu()) contest.over_cpu = speed_up(cpu, winner.total->median);
  return contest;
}

void hold_contests(const Entrants& rivals, std::optional<By> by, std::optional<double> cpu,
                   std::vector<Contest>& contests) {
  const auto lacks_total = [](const Entrant& each) { return !each.total; };
  std::vector<Entrants> modes = grouped(rivals, memory_mode);
  for (Entrants& mode : modes)
    std::ranges::stable_sort(mode, {}, [](const Entrant& each) { return each.kernel.median; });

  std::vector<Entrants> with_totals = by == By::kernel ? std::vector<Entrants>() : modes;
  for (Entrants& mode : with_totals) std::erase_if(mode, lacks_total);
  std::erase_if(with_totals, std::mem_fn(&Entrants::empty));
  if (!with_totals.empty()) contests.push_back(hold(with_totals, By::total, cpu));
  for (const Entrants& mode : modes) {
    if (by ? by == By::kernel : std::ranges::any_of(mode, lacks_total))
      contests.push_back(hold({mode}, By::kernel, cpu));
  }
}

}  // namespace

std::vector<Contest> find_best(const Rows& rows, std::optional<By> by) {
  Entrants timed;
  for (const Row& row : rows) {
    if (const auto kernel = estimate_of(row, By::kernel))
      timed.push_back({&row, *kernel, estimate_of(row, By::total)});
  }
  const auto on_gpu = [](const Entrant& each) { return each.row->on_gpu(); };
  const auto problem_of = [](const Row& row) { return std::string(row["problem"]); };
  const auto conditions_of = [](const Row& row) { return std::string(row["cache"]).append(row["device"]); };

  std::vector<Contest> contests;
  for (Entrants& problem : grouped(timed, problem_of)) {
    const std::optional<double> cpu = cpu_time(problem);
    if (std::ranges::any_of(problem, on_gpu)) std::erase_if(problem, std::not_fn(on_gpu));
    for (const Entrants& rivals : grouped(problem, conditions_of)) hold_contests(rivals, by, cpu, contests);
  }
  return contests;
}

}  // namespace warpsweep
