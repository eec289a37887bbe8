#include "run/cover_audits.hpp"

#include "cover/cover.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t largest_cover = 8;

std::set<const Row*> unproven_in(const Workload& workload, const CanAudit& can_audit) {
  const auto is_unaudited = [&](const Workload::Time& time) {
    return workload.row_of(time)["audit"].empty();
  };
  std::set<const Workload::Candidate*> doubted;
  for (const Workload::Candidate& each : workload.candidates) {
    if (each.is_suspect || std::ranges::all_of(each.times, is_unaudited)) doubted.insert(&each);
  }
  // With as many configurations as there are winners, a cover takes only those.
  const std::size_t winners = all_winners(workload).chosen.size();
  std::set<const Row*> unproven;
  for (std::size_t count = 1; count <= largest_cover && count <= winners && !doubted.empty(); ++count) {
    const Cover cover = choose_cover(workload, count);
    for (const std::vector<Cover::Option>& options : cover.options()) {
      if (options.empty()) continue;
      const Workload::Candidate* server = cover.chosen[options[0].choice];
      const Row& row = workload.row_of(options[0].time);
      if (!doubted.contains(server) || !is_unaudited(options[0].time) || !can_audit(row)) continue;
      unproven.insert(&row);
      if (!server->is_suspect) doubted.erase(server);
    }
  }
  return unproven;
}

// Each different ranking that `best` can be asked for.
std::vector<std::vector<Contest>> every_ranking_of(const Rows& rows) {
  std::vector<std::vector<Contest>> rankings{find_best(rows)};
  for (const By by : {By::kernel, By::energy}) {
    if (std::ranges::any_of(rankings[0], [&](const Contest& each) { return each.by != by; }) &&
        std::ranges::any_of(rows, [&](const Row& row) { return row.cost(by).has_value(); }))
      rankings.push_back(find_best(rows, by));
  }
  return rankings;
}

}  // namespace

std::set<std::size_t> unproven_in_covers(const Rows& rows, const CanAudit& can_audit) {
  const auto places =
      those_of(indices(0, rows.size()), [&](std::size_t i) { return !rows[i].is_outdated(); });
  const auto is_unproven = [&](std::size_t i) {
    return rows[i].competes() && rows[i]["audit"].empty() && can_audit(rows[i]);
  };
  const auto is_of_another_problem = [&](std::size_t i) {
    return rows[i]["problem"] != rows[places[0]]["problem"];
  };
  // The cover of a single problem is its winner.
  if (std::ranges::none_of(places, is_of_another_problem) || std::ranges::none_of(places, is_unproven))
    return {};
  const Rows current = each_of(places, [&](std::size_t i) { return rows[i]; });
  const Axes axes(current);
  std::set<std::size_t> found;
  for (const std::vector<Contest>& contests : every_ranking_of(current)) {
    for (const Workload& workload : workloads_of(current, contests, axes)) {
      for (const Row* row : unproven_in(workload, can_audit))
        found.insert(places[static_cast<std::size_t>(row - current.data())]);
    }
  }
  return found;
}

}  // namespace warpsweep
