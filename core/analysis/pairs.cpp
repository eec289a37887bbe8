#include <cmath>
#include <unordered_set>

#include "analysis/best.hpp"
#include "analysis/changes.hpp"
#include "results/join.hpp"

namespace warpsweep {
namespace {

// A row, and what its partner must share with it.
struct Side {
  std::string_view key;
  const Row* row;
  std::optional<Estimate> time;
  bool stands_for_search = false;
  bool is_kernel_time = false;
};

// The searches that either file has.
class Searches {
 public:
  Searches(const Rows& old_rows, const Rows& new_rows, By by) {
    if (std::ranges::none_of(old_rows, &Row::is_searched) &&
        std::ranges::none_of(new_rows, &Row::is_searched))
      return;
    for (const Row& row : old_rows) old_of_point_.emplace(row["point"], &row);
    // Editing an input file changes the problem's hash but not the hashes of its points, so shared points
    // link the new problem to the old one.
    for (const Row& row : new_rows) {
      const Row* before = old_row_of(row);
      if (before == nullptr) continue;
      old_problem_.emplace(row["problem"], (*before)["problem"]);
      if (!row.is_searched() && !before->is_searched()) swept_twice_.insert(row["point"]);
    }
    for (const Rows* rows : {&old_rows, &new_rows}) {
      for (const Row& row : *rows) {
        const bool by_total = row.searched_by() == By::total && by != By::energy;
        if (row.is_searched()) by_total_.emplace(key_of(row, by_total), by_total);
      }
    }
  }

  // Null if the old file lacks the point, or if neither file has a search.
  const Row* old_row_of(const Row& row) const {
    const auto found = old_of_point_.find(row["point"]);
    return found == old_of_point_.end() ? nullptr : found->second;
  }

  // The key of the search that covers a row, and whether that is by total time. Null if there is none.
  const std::pair<const std::string, bool>* covering(const Row& row) const {
    for (const bool by_total : {true, false}) {
      const auto found = by_total_.empty() ? by_total_.end() : by_total_.find(key_of(row, by_total));
      if (found != by_total_.end()) return &*found;
    }
    return nullptr;
  }
  // A point that plain sweeps have measured in both files is compared by itself, even beside a search.
  bool stands_alone(const Row& row) const {
    return covering(row) == nullptr || swept_twice_.contains(row["point"]);
  }
  bool is_empty() const { return by_total_.empty(); }
  bool any_is_by_total() const {
    return std::ranges::any_of(by_total_, [](const auto& each) { return each.second; });
  }

 private:
  std::string key_of(const Row& row, bool by_total) const {
    const auto renamed = old_problem_.find(row["problem"]);
    return fmt::format("{} {} {}", renamed == old_problem_.end() ? row["problem"] : renamed->second,
                       row["cache"], by_total ? "any" : memory_mode(row));
  }

  std::unordered_map<std::string_view, const Row*> old_of_point_;
  std::unordered_map<std::string_view, std::string_view> old_problem_;
  std::unordered_set<std::string_view> swept_twice_;
  std::map<std::string, bool> by_total_;
};

// A search is represented by the winner that `best` shows, or without one by a row that went wrong.
std::vector<Side> sides_of(const Rows& rows, const Searches& searches, By by) {
  std::unordered_map<const Row*, Estimate> winning_totals;
  if (searches.any_is_by_total()) {
    for (const Contest& contest : find_best(rows, By::total))
      winning_totals.emplace(contest.winner, contest.standings[0].time);
  }
  std::unordered_set<const Row*> fastest_kernels;
  if (!searches.is_empty()) {
    for (const Contest& contest : find_best(rows, By::kernel)) fastest_kernels.insert(contest.winner);
  }
  const auto merit = [&](const Row* row, bool by_total) {
    const auto launch = estimate_of(*row, row->ranked_by(by));
    return std::tuple(by_total && !winning_totals.contains(row),
                      row->ranked_by(by) == By::kernel && !fastest_kernels.contains(row),
                      launch ? launch->median : HUGE_VAL);
  };

  std::vector<Side> sides;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> places;
  for (const Row& row : rows) {
    if (searches.stands_alone(row))
      sides.push_back({row["point"], &row, estimate_of(row, by), false, by == By::kernel});
    const auto* search = searches.covering(row);
    if (search == nullptr || row.status() == Status::skipped) continue;
    const auto& [key, by_total] = *search;
    const By cost = by_total || by == By::total ? By::total : row.ranked_by(by);
    const Side side{
        key, &row,
        by_total && winning_totals.contains(&row) ? winning_totals.at(&row) : estimate_of(row, cost), true,
        cost == By::kernel};
    const auto [place, is_new] = places.try_emplace({side.key, row["device"]}, sides.size());
    if (is_new) sides.push_back(side);
    if (merit(&row, by_total) < merit(sides[place->second].row, by_total)) sides[place->second] = side;
  }
  return sides;
}

Change change_of(const Side* before, const Side* after) {
  const bool has_lost_winner = before != nullptr && after != nullptr && after->stands_for_search &&
                               is_timed(before->row->status()) && !is_timed(after->row->status());
  Change change;
  if (before != nullptr) std::tie(change.old_row, change.old_time) = std::tie(before->row, before->time);
  if (after != nullptr && !has_lost_winner)
    std::tie(change.new_row, change.new_time) = std::tie(after->row, after->time);
  if (change.has_two_kinds_of_time() && before->is_kernel_time && after->is_kernel_time) {
    change.old_time = single_estimate_of(*change.old_row);
    change.new_time = single_estimate_of(*change.new_row);
  }
  return change;
}

}  // namespace

std::vector<Change> pair_up(const Rows& old_rows, const Rows& new_rows, By by) {
  const Searches searches(old_rows, new_rows, by);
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
        is_bad(row.status()) && !searches.stands_alone(row) ? searches.old_row_of(row) : nullptr;
    if (earlier != nullptr && is_timed(earlier->status()))
      changes.push_back({.old_row = earlier, .new_row = &row, .old_time = estimate_of(*earlier, by)});
  }
  return changes;
}

}  // namespace warpsweep
