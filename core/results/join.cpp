#include "results/join.hpp"

#include <algorithm>
#include <unordered_map>

#include "model/point.hpp"

namespace warpsweep {
namespace {

bool measure_the_same(const Row& left, const Row& right) {
  return std::ranges::all_of(Strings{"build", "files", "problem", "measure"},
                             [&](const std::string& column) { return left[column] == right[column]; });
}

Rows picked(Rows& rows, const std::vector<std::size_t>& indices) {
  Rows result;
  result.reserve(indices.size());
  for (const std::size_t index : indices) result.push_back(std::move(rows[index]));
  return result;
}

}  // namespace

Joined join_rows(Rows rows, const std::vector<bool>& current) {
  const auto is_current = [&](std::size_t row) { return row < current.size() && current[row]; };
  const auto merit = [&](std::size_t row) {
    return std::tuple(is_current(row), rows[row]["started"], rows[row].is_outdated(), row);
  };
  std::unordered_map<RowKey, std::size_t, RowKey::Hasher> places(rows.size());
  std::vector<std::size_t> kept;
  std::vector<std::size_t> dropped;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto [place, is_new] = places.emplace(rows[row].key(), kept.size());
    if (is_new) {
      kept.push_back(row);
    } else {
      std::size_t& holder = kept[place->second];
      dropped.push_back(merit(row) > merit(holder) ? std::exchange(holder, row) : row);
    }
  }

  Joined joined;
  joined.repeats = dropped.size();
  for (const std::size_t row : dropped) {
    const std::size_t winner = kept[places[rows[row].key()]];
    const bool is_settled =
        is_current(winner) != is_current(row) || (rows[row].is_outdated() && !rows[winner].is_outdated());
    if (!is_settled && !measure_the_same(rows[winner], rows[row]))
      joined.conflicts.emplace_back(rows[winner], rows[row]);
  }
  joined.rows = picked(rows, kept);
  return joined;
}

Arranged arrange(Rows& rows, const Strings& point_hashes) {
  std::unordered_map<std::string_view, std::size_t> by_hash(point_hashes.size());
  for (std::size_t point = 0; point < point_hashes.size(); ++point)
    by_hash.emplace(point_hashes[point], point);

  std::vector<std::size_t> ranks;
  std::vector<bool> has_row(point_hashes.size() + 1);
  for (const Row& row : rows) {
    const auto found = by_hash.find(row["point"]);
    const std::size_t rank = ranks.emplace_back(found == by_hash.end() ? point_hashes.size() : found->second);
    if (!row.is_outdated()) has_row[rank] = true;
  }
  std::vector<std::size_t> order = indices(0, rows.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return ranks[row]; });
  rows = picked(rows, order);

  std::vector<std::size_t> missing = indices(0, point_hashes.size());
  std::erase_if(missing, [&](std::size_t point) { return has_row[point]; });
  return {missing, static_cast<std::size_t>(std::ranges::count(ranks, point_hashes.size()))};
}

}  // namespace warpsweep
