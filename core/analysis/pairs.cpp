#include "analysis/pairs.hpp"

#include <cmath>
#include <unordered_map>

#include "results/mixtures.hpp"

namespace warpsweep {
namespace {

// A row, and what its partner must share with it.
struct Side {
  std::string_view key;
  const Row* row;
  By by;
  By chooses_by = By::kernel;  // For a search, the time that it minimises.
};

// The searches that either file has.
class Searches {
 public:
  Searches(const Rows& old_rows, const Rows& new_rows) {
    const auto is_searched = [](const Row& row) { return !row["search"].empty(); };
    if (std::ranges::none_of(old_rows, is_searched) && std::ranges::none_of(new_rows, is_searched)) return;
    for (const Row& row : old_rows) old_of_point_.emplace(row["point"], &row);
    // New contents of an input file give a problem another hash, and leave those of its points.
    for (const Row& row : new_rows) {
      if (const Row* before = old_row_of(row)) old_problem_.emplace(row["problem"], (*before)["problem"]);
    }
    for (const Rows* rows : {&old_rows, &new_rows}) {
      for (const Row& row : *rows) {
        if (is_searched(row))
          by_total_.emplace(key_of(row, row.is_searched_by_total()), row.is_searched_by_total());
      }
    }
  }

  // Null if the old file lacks the point, or if neither file has a search.
  const Row* old_row_of(const Row& row) const {
    const auto found = old_of_point_.find(row["point"]);
    return found == old_of_point_.end() ? nullptr : found->second;
  }

  // Returns nothing for a row that no search covers.
  std::optional<Side> side_of(const Row& row, By usual) const {
    for (const bool by_total : {true, false}) {
      const auto found = by_total_.empty() ? by_total_.end() : by_total_.find(key_of(row, by_total));
      if (found != by_total_.end())
        return Side{found->first, &row, found->second ? By::total : usual,
                    found->second ? By::total : By::kernel};
    }
    return std::nullopt;
  }

 private:
  std::string key_of(const Row& row, bool by_total) const {
    const auto renamed = old_problem_.find(row["problem"]);
    return fmt::format("{} {} {}", renamed == old_problem_.end() ? row["problem"] : renamed->second,
                       row["cache"], by_total ? "any" : memory_mode(row));
  }

  std::unordered_map<std::string_view, const Row*> old_of_point_;
  std::unordered_map<std::string_view, std::string_view> old_problem_;
  std::map<std::string, bool> by_total_;
};

// A search's winner is its fastest row on each device.
std::vector<Side> sides_of(const Rows& rows, const Searches& searches, By by) {
  std::vector<Side> sides;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> places;
  const auto merit = [](const Side& side) {
    const auto time = estimate_of(*side.row, side.chooses_by);
    return time ? time->median : HUGE_VAL;
  };
  for (const Row& row : rows) {
    const std::optional<Side> side = searches.side_of(row, by);
    if (!side) sides.push_back({row["point"], &row, by});
    if (!side || !is_timed(row.status())) continue;
    const auto [place, is_new] = places.try_emplace({side->key, row["device"]}, sides.size());
    if (is_new) sides.push_back(*side);
    if (merit(*side) < merit(sides[place->second])) sides[place->second] = *side;
  }
  return sides;
}

Change change_of(const Side* before, const Side* after) {
  Change change;
  if (before != nullptr)
    std::tie(change.old_row, change.old_time) = std::pair(before->row, estimate_of(*before->row, before->by));
  if (after != nullptr)
    std::tie(change.new_row, change.new_time) = std::pair(after->row, estimate_of(*after->row, after->by));
  return change;
}

}  // namespace

std::vector<Change> pair_up(const Rows& old_rows, const Rows& new_rows, By by) {
  const Searches searches(old_rows, new_rows);
  const std::vector<Side> before = sides_of(old_rows, searches, by), after = sides_of(new_rows, searches, by);
  std::unordered_multimap<std::string_view, const Side*> unpaired(after.size());
  for (const Side& side : after) unpaired.emplace(side.key, &side);

  std::vector<const Side*> partners(before.size());
  std::vector<bool> is_paired(after.size());
  const auto find_partners = [&](bool on_any_device) {
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (partners[i] != nullptr) continue;
      const auto [begin, end] = unpaired.equal_range(before[i].key);
      const auto partner = std::find_if(begin, end, [&](const auto& each) {
        return on_any_device || (*each.second->row)["device"] == (*before[i].row)["device"];
      });
      if (partner == end) continue;
      partners[i] = partner->second;
      is_paired[static_cast<std::size_t>(partners[i] - after.data())] = true;
      unpaired.erase(partner);
    }
  };
  find_partners(false);
  if (!unpaired.empty() && !mixed_gpus(old_rows) && !mixed_gpus(new_rows)) find_partners(true);

  std::vector<Change> changes;
  for (std::size_t i = 0; i < before.size(); ++i) changes.push_back(change_of(&before[i], partners[i]));
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (!is_paired[i]) changes.push_back(change_of(nullptr, &after[i]));
  }
  // A point that was right and has gone wrong is news, whether or not it would have won.
  for (const Row& row : new_rows) {
    const Row* earlier =
        is_bad(row.status()) && searches.side_of(row, by) ? searches.old_row_of(row) : nullptr;
    if (earlier != nullptr && is_timed(earlier->status()))
      changes.push_back({.old_row = earlier, .new_row = &row, .old_time = estimate_of(*earlier, by)});
  }
  return changes;
}

}  // namespace warpsweep
