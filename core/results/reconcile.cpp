#include "results/reconcile.hpp"

#include <algorithm>
#include <unordered_map>

namespace warpsweep {

Reconciled reconcile(const Rows& rows, std::size_t points, const std::function<Stamp(std::size_t)>& stamp_of,
                     const std::function<bool(const Row&)>& usable) {
  Reconciled result;
  result.row_of_point.resize(points);
  if (rows.empty()) return result;

  std::unordered_multimap<std::string_view, std::size_t> by_point(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) by_point.emplace(rows[i]["point"], i);

  std::vector<bool> in_plan(rows.size());
  std::vector<bool> reused(rows.size());
  for (std::size_t point = 0; point < points; ++point) {
    const Stamp stamp = stamp_of(point);
    std::optional<std::size_t>& chosen = result.row_of_point[point];
    for (auto [each, end] = by_point.equal_range(stamp.point); each != end; ++each) {
      const Row& row = rows[each->second];
      if (row["device"] != stamp.device) continue;
      in_plan[each->second] = true;
      const bool holds = row["problem"] == stamp.problem && row["build"] == stamp.build &&
                         row["measure"] == stamp.measure && row["driver"] == stamp.driver && usable(row);
      if (holds) chosen = std::max(chosen.value_or(0), each->second);
    }
    if (chosen) reused[*chosen] = true;
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!reused[i]) (in_plan[i] ? result.stale : result.outside).push_back(i);
  }
  return result;
}

}  // namespace warpsweep
