#include "analysis/best.hpp"

#include <algorithm>
#include <functional>
#include <tuple>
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
    if (memory_prefix.starts(column) && !row.at(i).empty() && row.at(i) != row["memory"])
      mode.append(" ").append(column).append("=").append(row.at(i));
  }
  return mode;
}

std::optional<double> speed_up(std::optional<double> other, double own) {
  return other && own > 0 ? std::optional(*other / own) : std::nullopt;
}

// The variant `cpu` comes before any other, and then a row from the winner's own host. Nothing is transferred
// for it.
std::optional<double> cpu_time(const Entrants& on_cpu, const Row& winner) {
  const auto rank = [&](const Entrant& each) {
    return std::tuple((*each.row)["variant"] != "cpu", (*each.row)["host"] != winner["host"],
                      each.kernel.median);
  };
  return on_cpu.empty() ? std::nullopt : std::optional(std::ranges::min(on_cpu, {}, rank).kernel.median);
}

// The rows of one memory mode, sorted by kernel time, and the time with which they compete.
struct Mode {
  Entrants entrants;
  Estimate time;
};

// A mode's rows move the same bytes, so their transfers differ only by noise, and the middle one stands for
// all.
Estimate total_of(const Entrants& mode) {
  Entrants by_transfers = mode;
  const auto middle = by_transfers.begin() + (std::ssize(mode) - 1) / 2;
  std::ranges::nth_element(by_transfers, middle, {},
                           [](const Entrant& each) { return each.total->median - each.kernel.median; });
  const Estimate& fastest = mode[0].kernel;
  return {middle->total->median + (fastest.median - middle->kernel.median),
          middle->total->low + (fastest.low - middle->kernel.low),
          middle->total->high + (fastest.high - middle->kernel.high)};
}

Contest hold(std::vector<Mode> modes, By by, const Entrants& on_cpu) {
  std::ranges::stable_sort(modes, {}, [](const Mode& mode) { return mode.time.median; });
  const Entrant& winner = modes[0].entrants[0];
  const Estimate& best = modes[0].time;
  Contest contest{by, winner.row};
  std::optional<double> baseline;
  for (const Mode& mode : modes) {
    const Estimate& fastest = mode.entrants[0].kernel;
    const bool mode_ties = !differ(mode.time, best);
    for (const Entrant& each : mode.entrants) {
      if (&each != &winner && mode_ties && !differ(each.kernel, fastest)) contest.ties.push_back(each.row);
      if ((*each.row)["variant"] != "baseline") continue;
      const double time = mode.time.median + (each.kernel.median - fastest.median);
      baseline = std::min(baseline.value_or(time), time);
    }
  }
  contest.over_baseline = speed_up(baseline, best.median);
  if (winner.total && winner.row->on_gpu())
    contest.over_cpu = speed_up(cpu_time(on_cpu, *winner.row), winner.total->median);
  return contest;
}

void hold_contests(const Entrants& rivals, std::optional<By> by, const Entrants& on_cpu,
                   std::vector<Contest>& contests) {
  const auto lacks_total = [](const Entrant& each) { return !each.total; };
  std::vector<Entrants> modes = grouped(rivals, memory_mode);
  std::vector<Mode> with_totals;
  for (Entrants& mode : modes) {
    std::ranges::stable_sort(mode, {}, [](const Entrant& each) { return each.kernel.median; });
    Entrants whole = mode;
    std::erase_if(whole, lacks_total);
    if (by != By::kernel && !whole.empty()) with_totals.push_back({whole, total_of(whole)});
  }
  if (!with_totals.empty()) contests.push_back(hold(std::move(with_totals), By::total, on_cpu));
  for (const Entrants& mode : modes) {
    if (by ? by == By::kernel : std::ranges::any_of(mode, lacks_total))
      contests.push_back(hold({Mode{mode, mode[0].kernel}}, By::kernel, on_cpu));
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
    Entrants on_cpu = problem;
    std::erase_if(on_cpu, on_gpu);
    if (std::ranges::any_of(problem, on_gpu)) std::erase_if(problem, std::not_fn(on_gpu));
    for (const Entrants& rivals : grouped(problem, conditions_of))
      hold_contests(rivals, by, on_cpu, contests);
  }
  return contests;
}

}  // namespace warpsweep
