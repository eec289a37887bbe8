#include "analysis/best.hpp"

#include <cmath>
#include <tuple>

namespace warpsweep {
namespace {

struct Entrant {
  const Row* row;
  Estimate launch;  // What decides within a memory mode: the kernel time, a measured total, or the energy.
  std::optional<Estimate> total;
  double kernel_us = 0;
};

using Entrants = std::vector<Entrant>;

// In the order in which each key first appears. Each group keeps its order.
std::vector<Entrants> grouped(const Entrants& entrants, const auto& key_of) {
  std::unordered_map<std::string, std::size_t> places;
  std::vector<Entrants> groups;
  for (const Entrant& entrant : entrants) {
    const auto [place, is_new] = places.try_emplace(key_of(*entrant.row), groups.size());
    (is_new ? groups.emplace_back() : groups[place->second]).push_back(entrant);
  }
  return groups;
}

std::optional<double> speed_up(std::optional<double> other, double own) {
  return other && own > 0 ? std::optional(*other / own) : std::nullopt;
}

// The CPU row to beat. The variant `cpu` comes before any other, and then a row from the winner's own host.
const Entrant& cpu_rival(const Entrants& on_cpu, const Row& winner) {
  return *std::ranges::min_element(on_cpu, {}, [&](const Entrant& each) {
    return std::tuple((*each.row)["variant"] != "cpu", (*each.row)["host"] != winner["host"],
                      each.launch.median);
  });
}

// The rows of one memory mode, sorted by `launch`.
struct Mode {
  Entrants entrants;
  Standing standing;
  std::optional<double> total_us;
  Footing footing;
  ModeTotals totals;  // Empty unless it competes by a sum of transfers and a kernel.
};

// Gives the rows of one memory mode their kernel times, and sorts them by those.
Footing put_on_one_footing(Entrants& entrants) {
  const Footing footing(each_of(entrants, &Entrant::row));
  for (Entrant& each : entrants) each.kernel_us = (each.launch = footing.of(*each.row)).median;
  std::ranges::stable_sort(entrants, {}, &Entrant::kernel_us);
  return footing;
}

// The mode by total time, if any of its rows has one.
std::optional<Mode> by_total(Entrants entrants, const Footing& footing) {
  std::erase_if(entrants, [](const Entrant& each) { return !each.total; });
  if (entrants.empty()) return std::nullopt;
  if (entrants[0].row->has_measured_total()) {
    for (Entrant& each : entrants) each.launch = *each.total;
    std::ranges::stable_sort(entrants, {}, [](const Entrant& each) { return each.launch.median; });
    const Entrant fastest = entrants[0];
    return Mode{
        std::move(entrants), {fastest.row, fastest.launch, fastest.row}, fastest.launch.median, footing};
  }
  ModeTotals totals;
  for (const Entrant& each : entrants) totals.add(*each.row);
  const Entrant fastest = entrants[0];
  const Estimate total = totals.of(*fastest.row);
  const double shown =
      std::abs(total.median - fastest.total->median) < rounding_us ? fastest.total->median : total.median;
  return Mode{std::move(entrants), {fastest.row, total, &totals.typical()}, shown, footing, totals};
}

// The total to show beside a mode's fastest kernel.
std::optional<double> total_of(const Entrant& fastest, const Mode& mode) {
  return fastest.row->has_measured_total() ? fastest.total->median : mode.total_us;
}

// The mode by energy, if any of its rows has one.
std::optional<Mode> by_energy(const Entrants& entrants, const Footing& footing) {
  Entrants measured;
  for (const Entrant& each : entrants) {
    if (const auto energy = estimate_of(*each.row, By::energy))
      measured.push_back({each.row, *energy, {}, each.kernel_us});
  }
  if (measured.empty()) return std::nullopt;
  std::ranges::stable_sort(measured, {}, [](const Entrant& each) { return each.launch.median; });
  return Mode{measured, {measured[0].row, measured[0].launch}, measured[0].row->cost(By::total), footing};
}

void add_caveats(Contest& contest, std::string_view whose, std::string_view caveats) {
  if (!caveats.empty())
    contest.caveats += fmt::format("{}{}{}", contest.caveats.empty() ? "" : "; ", whose, caveats);
}

// The card's full clock may have moved during the run, or between two runs.
void add_other_clocks(Contest& contest) {
  const auto distance = [&](const Rank& each) {
    return std::abs(std::log(clock_ratio(*each.row, *contest.winner)));
  };
  const Rank& furthest = *std::ranges::max_element(contest.ranks, {}, distance);
  if (distance(furthest) > 0)
    add_caveats(
        contest, "clocks: ",
        fmt::format("{} MHz, and a rival {}", (*contest.winner)["sm_mhz"], (*furthest.row)["sm_mhz"]));
}

// A row that the machine has slowed may have lost for that reason alone.
void add_beaten_doubtful(Contest& contest, const std::vector<Mode>& modes, const Row& baseline) {
  Strings found;
  for (const Mode& mode : modes) {
    for (const Entrant& each : mode.entrants) {
      if (each.row == contest.winner || each.row == &baseline || !each.row->is_doubtful()) continue;
      for (const Caveat caveat : disturbances) {
        if (each.row->has(caveat) && !contest.winner->has(caveat)) add_missing(found, {name_of(caveat)});
      }
    }
  }
  add_caveats(contest, "a rival: ", join(found, " "));
}

Contest judge(std::vector<Mode> modes, By by, const Entrants& on_cpu) {
  std::ranges::stable_sort(modes, {}, [](const Mode& mode) { return mode.standing.time.median; });
  const Entrant& winner = modes[0].entrants[0];
  const Estimate& best = modes[0].standing.time;
  const Footing& footing = modes[0].footing;
  Contest contest{by, winner.row, footing.measured(*winner.row).median, modes[0].total_us, footing};
  std::optional<double> baseline;
  const Row* baseline_row = winner.row;
  for (const Mode& mode : modes) {
    const Standing& standing = mode.standing;
    for (Standing& faster : contest.standings) {
      if (!differ(faster.time, standing.time)) faster.ties.push_back(standing.row);
    }
    contest.standings.push_back(standing);
    const Estimate& fastest = mode.entrants[0].launch;
    for (double time = 0; const Entrant& each : mode.entrants) {
      if (&each != &winner && !differ(standing.time, best) && !differ(each.launch, fastest))
        contest.ties.push_back(each.row);
      const double own = (mode.totals.is_empty() ? each.launch : mode.totals.of(*each.row)).median;
      time = std::max(time, own);
      contest.ranks.push_back(
          {each.row, time, each.kernel_us, by == By::kernel ? mode.footing.measured(*each.row).median : own});
      if ((*each.row)["variant"] != "baseline" || (baseline && *baseline <= time)) continue;
      baseline = time;
      baseline_row = each.row;
    }
  }
  if (modes.size() > 1) std::ranges::stable_sort(contest.ranks, {}, &Rank::cost);
  contest.over_baseline = speed_up(baseline, best.median);
  add_caveats(contest, "", (*winner.row)["caveats"]);
  if (baseline_row != winner.row) add_caveats(contest, "baseline: ", (*baseline_row)["caveats"]);
  add_beaten_doubtful(contest, modes, *baseline_row);
  add_other_clocks(contest);
  if (footing.has_fallen_back() && by != By::energy) add_caveats(contest, "", "by single times");
  if (on_cpu.empty() || !winner.row->on_gpu()) return contest;
  const Entrant& rival = cpu_rival(on_cpu, *winner.row);
  const Estimate& cpu = rival.launch;
  add_caveats(contest, "cpu: ", (*rival.row)["caveats"]);
  if (contest.total_us) contest.over_cpu = speed_up(cpu.median, *contest.total_us);
  const Estimate gpu = by == By::kernel ? single_estimate_of(*winner.row).value() : best;
  contest.lead_over_cpu = !differ(gpu, cpu) ? 0 : gpu.median < cpu.median ? 1 : -1;
  return contest;
}

void add_contests(const Entrants& rivals, std::optional<By> by, const Entrants& on_cpu,
                  std::vector<Contest>& contests) {
  std::vector<Mode> with_totals, by_kernel;
  const auto is_searched_by_energy = [](const Entrant& each) {
    return each.row->searched_by() == By::energy;
  };
  for (Entrants& entrants : grouped(rivals, memory_mode)) {
    const Footing footing = put_on_one_footing(entrants);
    if (by ? by == By::energy : std::ranges::any_of(entrants, is_searched_by_energy)) {
      if (std::optional<Mode> mode = by_energy(entrants, footing))
        contests.push_back(judge({std::move(*mode)}, By::energy, {}));
      continue;
    }
    std::optional<Mode> mode = by_total(entrants, footing);
    if (by ? by == By::kernel : !mode || mode->entrants.size() != entrants.size())
      by_kernel.push_back({entrants,
                           {entrants[0].row, entrants[0].launch},
                           entrants[0].total ? total_of(entrants[0], *mode) : std::nullopt,
                           footing});
    if (mode && by != By::kernel) with_totals.push_back(std::move(*mode));
  }
  if (!with_totals.empty()) contests.push_back(judge(std::move(with_totals), By::total, on_cpu));
  for (Mode& mode : by_kernel) contests.push_back(judge({std::move(mode)}, By::kernel, on_cpu));
}

}  // namespace

std::vector<Contest> find_best(const Rows& rows, std::optional<By> by) {
  Entrants timed;
  for (const Row& row : rows) {
    if (const auto kernel = estimate_of(row, By::kernel); kernel && row.competes())
      timed.push_back({&row, *kernel, estimate_of(row, By::total)});
  }
  const auto on_gpu = [](const Entrant& each) { return each.row->on_gpu(); };
  const auto problem_of = [](const Row& row) { return std::string(row["problem"]); };
  const auto conditions_of = [](const Row& row) { return std::string(row["cache"]).append(row["device"]); };

  std::vector<Contest> contests;
  for (Entrants& problem : grouped(timed, problem_of)) {
    const Entrants on_cpu = those_of(problem, std::not_fn(on_gpu));
    if (std::ranges::any_of(problem, on_gpu)) std::erase_if(problem, std::not_fn(on_gpu));
    for (const Entrants& rivals : grouped(problem, conditions_of)) add_contests(rivals, by, on_cpu, contests);
  }
  return contests;
}

Row winner_as_ranked(const Contest& contest) {
  return contest.footing.has_fallen_back() ? with_single_time(*contest.winner) : *contest.winner;
}

std::vector<std::size_t> leading_places(const Contest& contest, std::size_t count) {
  std::vector<std::size_t> places;
  std::set<std::string_view> variants;
  for (std::size_t place = 0; place < contest.ranks.size(); ++place) {
    if (variants.insert((*contest.ranks[place].row)["variant"]).second || place < count)
      places.push_back(place);
  }
  return places;
}

}  // namespace warpsweep
