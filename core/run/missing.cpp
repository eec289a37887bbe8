#include "run/missing.hpp"

#include <unordered_set>

namespace warpsweep {

std::size_t count_missing(const std::vector<Part>& parts, const Rows& rows, const Notice& notice) {
  std::map<std::string_view, std::size_t> rows_of_run;
  std::unordered_set<std::string_view> points(rows.size());
  for (const Row& row : rows) {
    ++rows_of_run[row["run"]];
    points.insert(row["point"]);
  }
  std::vector<bool> covered;
  for (const Part& part : parts) {
    for (const RunRecord& run : part.shards) {
      const Shard& shard = *run.shard;
      covered.resize(std::max(covered.size(), std::min<std::size_t>(shard.plan_points, max_points)));
      const std::size_t end = shard.first + std::min(shard.points, run.reused + rows_of_run[run.id]);
      for (std::size_t point = shard.first; point < std::min(end, covered.size()); ++point)
        covered[point] = true;
    }
  }
  // A part without metadata may hold any point.
  const bool all_known = std::ranges::none_of(parts, [](const Part& part) { return part.shards.empty(); });
  if (covered.empty() && parts.size() > 1)
    notice(
        "warning: no part has the metadata of a shard, so a missing part would go unnoticed; --sweep checks "
        "that all points are there");
  const auto marked = static_cast<std::size_t>(std::ranges::count(covered, true));
  const std::size_t missing = covered.size() - std::min(points.size(), all_known ? marked : covered.size());
  if (missing != 0)
    notice("{} of {} have no row; --sweep names them", missing, counted(covered.size(), "point"));
  return missing;
}

std::size_t count_unconfirmed(const Rows& rows, const Notice& notice) {
  if (std::ranges::none_of(rows, &Row::is_unconfirmed)) return 0;
  std::map<std::string_view, bool> is_unconfirmed;
  for (const Row& row : rows) {
    if (!is_timed(row.status()) || row.is_outdated()) continue;
    bool& all = is_unconfirmed.try_emplace(row["problem"], true).first->second;
    all = all && row.is_unconfirmed();
  }
  const auto count = static_cast<std::size_t>(std::ranges::count(std::views::values(is_unconfirmed), true));
  if (count != 0) notice("the search of {} was stopped before its end", counted(count, "problem"));
  return count;
}

std::size_t count_unfinished(const std::vector<SearchRows>& searches, const Notice& notice) {
  std::size_t count = 0;
  for (const SearchRows& rows : searches) {
    const std::size_t left = rows.points_left();
    if (left == 0 && rows.unconfirmed_leader() == nullptr) continue;
    ++count;
    const std::string lack =
        left == 0                     ? "has not confirmed its winner"
        : rows.space().has_given_up() ? fmt::format("has {}, and the rules keep too few for it to find more",
                                                    counted(rows.all().size(), "point"))
        : rows.space().settings().seconds != 0
            ? "has not used up its time budget"
            : fmt::format("has {} of its {}", rows.all().size(), counted(rows.all().size() + left, "point"));
    notice("missing: the search of {} {}", rows.space().target().label(), lack);
  }
  return count;
}

}  // namespace warpsweep
