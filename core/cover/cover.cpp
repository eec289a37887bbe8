#include "cover/cover.hpp"

#include <cmath>

namespace warpsweep {
namespace {

using Candidates = std::vector<std::size_t>;

constexpr std::size_t max_starts = 24;
constexpr double least_gain = 1e-9;  // A smaller gain is only rounding, and could make the swaps endless.

// This is the k-median problem, in which a problem pays for the cheapest chosen configuration. A greedy
// choice is improved by swapping one configuration for another until no swap helps.
class Medians {
 public:
  Medians(const Workload& workload, std::span<const std::size_t> held_out)
      : workload_(&workload), shares_(workload.shares) {
    for (const std::size_t problem : held_out) shares_[problem] = 0;
    const double sum = std::accumulate(shares_.begin(), shares_.end(), 0.0);
    // Leaving a problem out costs more than any slowdowns do, and more for one with a larger share.
    constexpr double penalty = 1e5;
    for (double& share : shares_) unserved_.push_back(share == 0 ? 0 : penalty * (1 + (share /= sum)));
  }

  double cost_of(const Candidates& chosen) {
    serve_with(chosen);
    return std::accumulate(least_.begin(), least_.end(), 0.0);
  }

  void add_greedily(Candidates& chosen, std::size_t count) {
    while (chosen.size() < count) {
      serve_with(chosen);
      const std::vector<double> gains =
          each_of(workload_->candidates, [&](const auto& each) { return gain_of(each); });
      const auto best = std::ranges::max_element(gains);
      if (*best <= least_gain) return;
      chosen.push_back(static_cast<std::size_t>(best - gains.begin()));
    }
  }

  // One pass over a candidate's times gives what it would gain in place of each chosen one.
  bool swap_once(Candidates& chosen) {
    serve_with(chosen);
    std::vector<double> if_dropped(chosen.size() + 1), lost;
    for (std::size_t problem = 0; problem < shares_.size(); ++problem)
      if_dropped[server_[problem]] += second_[problem] - least_[problem];
    if_dropped.back() = HUGE_VAL;  // That of the problems without a server.
    std::tuple<double, std::size_t, std::size_t> best{least_gain, 0, SIZE_MAX};
    for (std::size_t i = 0; i < workload_->candidates.size(); ++i) {
      lost = if_dropped;
      for (const Workload::Time& time : workload_->candidates[i].times)
        lost[server_[time.problem]] -=
            second_[time.problem] - std::clamp(cost_of(time), least_[time.problem], second_[time.problem]);
      const auto least = std::ranges::min_element(lost);
      if (const double gain = gain_of(workload_->candidates[i]) - *least; gain > std::get<0>(best))
        best = {gain, least - lost.begin(), i};
    }
    const auto [gain, place, candidate] = best;
    if (candidate == SIZE_MAX) return false;
    Candidates swapped = chosen;
    swapped[place] = candidate;
    if (cost_of(swapped) >= cost_of(chosen)) return false;
    chosen = swapped;
    return true;
  }

  // A swap may have left a configuration with nothing to serve.
  void drop_idle(Candidates& chosen) {
    serve_with(chosen);
    for (std::size_t place = chosen.size(); place-- > 0;) {
      if (std::ranges::count(server_, place) == 0)
        chosen.erase(chosen.begin() + static_cast<std::ptrdiff_t>(place));
    }
  }

  Candidates best_single() const {
    std::optional<std::pair<std::tuple<std::ptrdiff_t, double, double>, std::size_t>> best;
    for (std::size_t i = 0; i < workload_->candidates.size(); ++i) {
      std::ptrdiff_t served = 0;
      double worst = 0, sum = 0;
      for (const Workload::Time& time : workload_->candidates[i].times) {
        if (shares_[time.problem] == 0) continue;
        ++served;
        worst = std::max(worst, time.slowdown);
        sum += cost_of(time);
      }
      const std::pair own(std::tuple(-served, workload_->has_weights ? 0 : worst, sum), i);
      if (!workload_->candidates[i].has_gone_wrong && (!best || own < *best)) best = own;
    }
    return best ? Candidates{best->second} : Candidates();
  }

 private:
  double cost_of(const Workload::Time& time) const {
    return shares_[time.problem] * workload_->cost_of(time.slowdown);
  }

  double gain_of(const Workload::Candidate& candidate) const {
    const auto gain_at = [&](const Workload::Time& time) {
      const double least = least_[time.problem];
      return least - std::min(least, cost_of(time));  // A maximum with 0 would compile to a branch.
    };
    return std::transform_reduce(candidate.times.begin(), candidate.times.end(), 0.0, std::plus(), gain_at);
  }

  void serve_with(const Candidates& chosen) {
    least_ = second_ = unserved_;
    server_.assign(shares_.size(), chosen.size());
    for (std::size_t place = 0; place < chosen.size(); ++place) {
      for (const Workload::Time& time : workload_->candidates[chosen[place]].times) {
        const double cost = cost_of(time);
        second_[time.problem] = std::clamp(cost, least_[time.problem], second_[time.problem]);
        if (cost >= least_[time.problem]) continue;
        least_[time.problem] = cost;
        server_[time.problem] = place;
      }
    }
  }

  const Workload* workload_;
  std::vector<double> shares_, unserved_;
  // For each problem, its cost with the chosen configurations, its cost without the one that serves it, and
  // the place of that one.
  std::vector<double> least_, second_;
  std::vector<std::size_t> server_;
};

Cover cover_of(const Workload& workload, const Candidates& chosen) {
  return {&workload, each_of(chosen, [&](std::size_t i) { return &workload.candidates[i]; })};
}

// Swaps can end where only two at once would help. So they start from several choices: the greedy one, and
// those that begin with a later pick of it.
Candidates best_of_several_starts(Medians& medians, std::size_t count, std::size_t starts) {
  Candidates firsts, best;
  medians.add_greedily(firsts, starts);
  for (const std::size_t first : firsts) {
    Candidates chosen{first};
    medians.add_greedily(chosen, count);
    while (medians.swap_once(chosen)) medians.add_greedily(chosen, count);
    if (best.empty() || medians.cost_of(chosen) < medians.cost_of(best) - least_gain) best = chosen;
  }
  medians.drop_idle(best);
  return best;
}

}  // namespace

std::vector<std::vector<Cover::Option>> Cover::options() const {
  std::vector<std::vector<Option>> all(workload->problems.size());
  for (std::size_t choice = 0; choice < chosen.size(); ++choice) {
    for (const Workload::Time& time : chosen[choice]->times) all[time.problem].push_back({choice, time});
  }
  for (std::vector<Option>& each : all)
    std::ranges::sort(each, {}, [](const Option& option) { return option.time.place; });
  return all;
}

Cover choose_cover(const Workload& workload, std::size_t count, std::span<const std::size_t> held_out) {
  Medians medians(workload, held_out);
  if (count == 1) return cover_of(workload, medians.best_single());
  // A start costs a pass over all times for each configuration, and a forecast makes many covers.
  constexpr std::size_t affordable_visits = 50'000'000;
  std::size_t visits = 1;
  for (const Workload::Candidate& each : workload.candidates)
    visits += each.times.size() * count * (held_out.empty() ? 1 : 20);
  return cover_of(workload,
                  best_of_several_starts(medians, count,
                                         std::clamp<std::size_t>(affordable_visits / visits, 1, max_starts)));
}

Cover all_winners(const Workload& workload) {
  std::vector<std::pair<std::uint32_t, std::size_t>> fastest(workload.problems.size(), {UINT32_MAX, 0});
  for (std::size_t i = 0; i < workload.candidates.size(); ++i) {
    for (const Workload::Time& time : workload.candidates[i].times)
      fastest[time.problem] = std::min(fastest[time.problem], {time.place, i});
  }
  std::set<std::size_t> winners;
  for (const auto& [place, candidate] : fastest) {
    if (place != UINT32_MAX) winners.insert(candidate);
  }
  return cover_of(workload, {winners.begin(), winners.end()});
}

// Measuring every winner on every problem would grow with the square of their number. So the leaders are a
// greedy cover of a few times the size, which leaves out the winners that gain the least.
std::vector<Gap> gaps_of(const Cover& cover, std::size_t count) {
  const Workload& workload = *cover.workload;
  const auto is_complete = [&](const Workload::Candidate& each) {
    return each.times.size() == workload.problems.size();
  };
  if (std::ranges::all_of(workload.candidates, is_complete)) return {};
  Candidates leaders;
  Medians(workload, {}).add_greedily(leaders, 8 + 2 * count);
  auto wanted = cover_of(workload, leaders).chosen;
  for (const Workload::Candidate* each : cover.chosen) {
    if (std::ranges::count(wanted, each) == 0) wanted.push_back(each);
  }
  std::vector<Gap> gaps;
  for (const Workload::Candidate* candidate : wanted) {
    std::vector<bool> has_row(workload.problems.size());
    for (const Workload::Time& time : candidate->times) has_row[time.problem] = true;
    for (const std::size_t problem : candidate->without_time) has_row[problem] = true;
    for (std::size_t problem = 0; problem < has_row.size(); ++problem) {
      if (!has_row[problem] && workload.shares[problem] != 0) gaps.push_back({candidate, problem});
    }
  }
  return gaps;
}

}  // namespace warpsweep
