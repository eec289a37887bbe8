#include "plan/shards.hpp"

#include <algorithm>
#include <ranges>

#include "model/error.hpp"

namespace warpsweep {
namespace {

// How much longer than need be the largest shard may get, so that problems stay whole.
constexpr int slack_percent = 4;

// The first number of [low, high) for which `holds` fails, or `high`. It must hold up to there, and not
// after.
template <class Condition>
std::size_t first_failing(std::size_t low, std::size_t high, const Condition& holds) {
  const auto numbers = std::views::iota(low, high);
  return low + static_cast<std::size_t>(std::ranges::partition_point(numbers, holds) - numbers.begin());
}

std::vector<std::size_t> piece_starts(const Plan& plan) {
  std::vector<bool> is_searched(plan.problems.size());
  for (const Plan::Entry& entry : plan.entries) {
    if (plan.sweeps[entry.sweep].search) is_searched[entry.problem] = true;
  }
  std::vector<std::size_t> starts = indices(0, plan.size() + 1);
  std::erase_if(starts, [&](std::size_t at) {
    if (at == 0 || at == plan.size()) return false;
    return is_searched[plan.entries[at].problem] && plan.entries[at].problem == plan.entries[at - 1].problem;
  });
  return starts;
}

}  // namespace

Shard parse_shard(std::string_view typed) {
  const std::size_t slash = std::min(typed.find('/'), typed.size());
  const auto index = parse<std::size_t>(trim(typed.substr(0, slash)));
  const auto count = parse<std::size_t>(trim(typed.substr(std::min(slash + 1, typed.size()))));
  if (!index || !count || *count == 0)
    throw InputError("--shard takes I/N, as in 0/8 for the first of eight; not {}", quote(typed));
  if (*index >= *count)
    throw InputError("there is no shard {0}/{1}: they count from 0, so the last is {2}/{1}", *index, *count,
                     *count - 1);
  return {.index = *index, .count = *count};
}

// Each cut aims at an even split of what is left, within the window in which no shard exceeds the capacity.
Shards::Shards(const Plan& plan, std::size_t count)
    : count_(count), pieces_(piece_starts(plan)), before_{Time()}, starts_{0} {
  const std::vector<Cost> costs = estimate_costs(plan, indices(0, plan.size()));
  for (std::size_t piece = 0; piece + 1 < pieces_.size(); ++piece) {
    Cost& sum = costs_.emplace_back(costs[pieces_[piece]]);
    for (std::size_t entry = pieces_[piece] + 1; entry < pieces_[piece + 1]; ++entry)
      sum = {sum.first + costs[entry].next, sum.next + costs[entry].next};
    before_.push_back(before_.back() + sum.next);
  }
  const std::size_t shards = std::min(count, costs_.size());
  const Time least = least_capacity(shards);
  const Time capacity = least + least / 100 * slack_percent;
  const std::vector<std::size_t> earliest = earliest_starts(shards, capacity);
  for (std::size_t left = shards; left > 1; --left) {
    const std::size_t begin = starts_.back();
    const std::size_t last = costs_.size() - (left - 1);  // Leaves a piece for each later shard.
    const std::size_t low = std::clamp(earliest[left - 1], begin + 1, last);
    const std::size_t high = std::clamp(furthest_end(begin, capacity), low, last);
    const Time share = (before_.back() - before_[begin]) / static_cast<Time::rep>(left);
    starts_.push_back(cut(plan, low, high, before_[begin] + share));
  }
  starts_.push_back(costs_.size());
}

std::size_t Shards::most(const Plan& plan) { return piece_starts(plan).size() - 1; }

Shard Shards::operator[](std::size_t index) const {
  const auto start = [&](std::size_t shard) { return pieces_[starts_[std::min(shard, starts_.size() - 1)]]; };
  return {index, count_, start(index), start(index + 1) - start(index), pieces_.back()};
}

Shards::Time Shards::cost(const Shard& shard) const {
  const auto piece_at = [&](std::size_t entry) {
    return static_cast<std::size_t>(std::ranges::lower_bound(pieces_, entry) - pieces_.begin());
  };
  return cost(piece_at(shard.first), piece_at(shard.first + shard.points));
}

Shards::Time Shards::cost(std::size_t begin, std::size_t end) const {
  return begin == end ? Time() : costs_[begin].first + before_[end] - before_[begin + 1];
}

std::size_t Shards::furthest_end(std::size_t begin, Time capacity) const {
  return first_failing(begin, costs_.size(),
                       [&](std::size_t last) { return cost(begin, last + 1) <= capacity; });
}

// Element n is the earliest point from which n shards of this capacity can hold the rest of the plan.
std::vector<std::size_t> Shards::earliest_starts(std::size_t shards, Time capacity) const {
  std::vector<std::size_t> starts{costs_.size()};
  while (starts.size() <= shards) {
    const std::size_t end = starts.back();
    starts.push_back(first_failing(0, end, [&](std::size_t begin) { return cost(begin, end) > capacity; }));
  }
  return starts;
}

Shards::Time Shards::least_capacity(std::size_t shards) const {
  Time too_little = before_.back() / static_cast<Time::rep>(shards + 1);
  Time enough = cost(0, costs_.size());
  for (const Cost& each : costs_) enough = std::max(enough, each.first);
  while (enough - too_little > std::max(Time(1), enough / 1000)) {
    const Time middle = (too_little + enough) / 2;
    (earliest_starts(shards, middle).back() == 0 ? enough : too_little) = middle;
  }
  return enough;
}

// The place from `low` to `high` that is nearest to the aim, among the starts of problems if there are any.
std::size_t Shards::cut(const Plan& plan, std::size_t low, std::size_t high, Time aim) const {
  const auto nearest = [&](std::size_t left, std::size_t right) {
    return aim - before_[left] <= before_[right] - aim ? left : right;
  };
  const auto starts_problem = [&](std::size_t at) {
    return plan.entries[pieces_[at]].problem != plan.entries[pieces_[at] - 1].problem;
  };
  const std::size_t past = first_failing(low, high, [&](std::size_t at) { return before_[at] < aim; });
  const std::size_t ideal = nearest(std::max(past - 1, low), past);
  std::size_t left = ideal;
  std::size_t right = ideal;
  while (left > low && !starts_problem(left)) --left;
  while (right < high && !starts_problem(right)) ++right;
  if (starts_problem(left)) return starts_problem(right) ? nearest(left, right) : left;
  return starts_problem(right) ? right : ideal;
}

Plan shard_of(const Plan& plan, const Shard& shard) {
  return plan.subset(indices(shard.first, shard.points));
}

}  // namespace warpsweep
