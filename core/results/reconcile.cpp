#include "results/reconcile.hpp"

#include <algorithm>
#include <unordered_map>

#include "model/hash.hpp"

namespace warpsweep {
namespace {

bool holds(const Row& row, const Stamp& stamp) {
  if (row["problem"] != stamp.problem || row["measure"] != stamp.measure) return false;
  if (stamp.device.empty()) return code_part(row["build"]) == code_part(stamp.build);
  return row["build"] == stamp.build && row["driver"] == stamp.driver;
}

}  // namespace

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
    std::map<std::string_view, std::size_t> latest_on;
    for (auto [each, end] = by_point.equal_range(stamp.point); each != end; ++each) {
      const Row& row = rows[each->second];
      if (!stamp.device.empty() && row["device"] != stamp.device) continue;
      in_plan[each->second] = true;
      if (!holds(row, stamp) || !usable(row)) continue;
      std::size_t& latest = latest_on[row["device"]];
      latest = std::max(latest, each->second);
    }
    for (const auto& [device, row] : latest_on) {
      reused[row] = true;
      result.row_of_point[point] = row;
    }
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!reused[i]) (in_plan[i] ? result.stale : result.outside).push_back(i);
  }
  return result;
}

}  // namespace warpsweep
