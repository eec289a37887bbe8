#include "analysis/best.hpp"

namespace warpsweep {
namespace {

struct Merit {
  std::size_t problems = 0;
  double worst = 0, sum = 0;  // Of its slowdowns.
};

std::optional<Overall> choose_among(const std::vector<const Contest*>& contests,
                                    const std::set<std::string>& faulty, const Axes& axes) {
  std::map<std::string, Merit> merits;
  for (const Contest* contest : contests) {
    std::set<std::string> seen;  // Two rows may have one label, and then the faster counts.
    for (const Rank& placing : contest->ranks) {
      const auto [configuration, is_new] = seen.insert(axes.configuration(*placing.row));
      if (!is_new) continue;
      Merit& merit = merits[*configuration];
      const double slowdown = placing.cost / std::max(contest->ranks[0].cost, 1e-3);
      merit = {merit.problems + 1, std::max(merit.worst, slowdown), merit.sum + slowdown};
    }
  }
  for (const std::string& configuration : faulty) merits.erase(configuration);
  if (merits.empty()) return std::nullopt;
  const std::string& chosen =
      std::ranges::min_element(merits, {}, [&](const auto& each) {
        return std::tuple(contests.size() - each.second.problems, each.second.worst, each.second.sum);
      })->first;
  Overall overall;
  for (const Contest* contest : contests) {
    const auto own = std::ranges::find(contest->ranks, chosen,
                                       [&](const Rank& each) { return axes.configuration(*each.row); });
    Overall::Part& part = overall.parts.emplace_back(contest);
    if (own == contest->ranks.end()) continue;
    part.place = own - contest->ranks.begin();
    overall.example = own->row;
  }
  return overall;
}

}  // namespace

std::vector<Overall> find_overall(const Rows& rows, const std::vector<Contest>& contests, const Axes& axes) {
  std::map<std::string_view, std::set<std::string>> faulty;
  for (const Row& row : rows) {
    if (is_bad(row.status())) faulty[row["plugin"]].insert(axes.configuration(row));
  }
  std::map<std::tuple<std::string_view, std::string_view, std::string_view, std::string>,
           std::vector<const Contest*>>
      groups;
  for (const Contest& contest : contests) {
    const Row& row = *contest.winner;
    groups[{row["plugin"], row["device"], row["cache"],
            contest.by == By::total ? "" : name_of(contest.by) + memory_mode(row)}]
        .push_back(&contest);
  }
  std::vector<Overall> all;
  for (const auto& [key, group] : groups) {
    if (auto overall = choose_among(group, faulty[std::get<0>(key)], axes))
      all.push_back(std::move(*overall));
  }
  return all;
}

}  // namespace warpsweep
