#include "plan/shards.hpp"

#include <algorithm>
#include <cmath>

#include "model/error.hpp"

namespace warpsweep {
namespace {

// The entries before which the plan may be cut, and its end.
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

// The costs are only rough, so each cut simply aims at an even split of what is left.
Shards::Shards(const Plan& plan, std::size_t count)
    : count_(count), costs_(estimate_costs(plan, indices(0, plan.size()))), starts_{0} {
  constexpr double slack = 0.04;  // How far a shard may miss its share, so that problems stay whole.
  std::vector<double> before{0};
  for (const Cost& cost : costs_) before.push_back(before.back() + static_cast<double>(cost.next.count()));
  const std::vector<std::size_t> places = piece_starts(plan);
  auto cut = places.begin();
  for (auto left =
           std::min(static_cast<std::ptrdiff_t>(std::min(count, plan.size())), std::ssize(places) - 1);
       left > 1; --left) {
    const double share = (before.back() - before[*cut]) / static_cast<double>(left),
                 aim = before[*cut] + share;
    // Each later shard keeps a piece.
    const auto first = cut + 1, last = places.end() - left;
    const auto beyond =
        std::partition_point(first, last, [&](std::size_t at) { return before[at] <= aim + slack * share; });
    cut = std::ranges::min_element(first, beyond + 1, {}, [&](std::size_t at) {
      const double miss = std::abs(before[at] - aim);
      return std::pair(miss > slack * share || plan.entries[at].problem == plan.entries[at - 1].problem,
                       miss);
    });
    starts_.push_back(*cut);
  }
  starts_.push_back(plan.size());
}

std::size_t Shards::most(const Plan& plan) { return piece_starts(plan).size() - 1; }

Shard Shards::operator[](std::size_t index) const {
  const auto start = [&](std::size_t shard) { return starts_[std::min(shard, starts_.size() - 1)]; };
  return {index, count_, start(index), start(index + 1) - start(index), costs_.size()};
}

std::chrono::microseconds Shards::cost(const Shard& shard) const {
  std::chrono::microseconds sum{};
  for (const std::size_t at : indices(shard.first, shard.points))
    sum += at == shard.first ? costs_[at].first : costs_[at].next;
  return sum;
}

Plan shard_of(const Plan& plan, const Shard& shard) {
  return plan.subset(indices(shard.first, shard.points));
}

}  // namespace warpsweep
