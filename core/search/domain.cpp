#include "search/domain.hpp"

#include <bit>
#include <cmath>
#include <utility>

namespace warpsweep {
namespace {

constexpr std::uint64_t max_sorted_values = 100'000;

std::optional<double> number_of(ValueId id, const ValuePool& pool) {
  return id >= min_integer ? static_cast<double>(id) : parse<double>(pool.text(id));
}

// Evenly spaced values become one run, in which a value is found at once.
ValueList as_runs(std::span<const ValueId> ids) {
  ValueList list;
  for (std::size_t count = 1; !ids.empty(); ids = ids.subspan(std::exchange(count, 1))) {
    const __int128_t step = ids.size() > 1 ? __int128_t{ids[1]} - ids[0] : 0;
    const bool is_worth_a_run = ids.size() > 32 && step == static_cast<std::int64_t>(step);
    while (is_worth_a_run && count < ids.size() && __int128_t{ids[count]} - ids[count - 1] == step) ++count;
    list.add(ids[0], count > 1 ? static_cast<std::int64_t>(step) : 0, count);
  }
  return list;
}

constexpr double rank_weight = 0.5;
constexpr double two_values_weight = 0.1;
constexpr double identity_weight = 0.08;
constexpr double power_of_two_weight = 0.15;

}  // namespace

SearchAxis::SearchAxis(std::span<const ValueList> lists, const ValuePool& pool) : is_ordered(true) {
  // Only ranges of integers are this long, and they stay as the user gave them.
  if (std::ranges::any_of(lists, [](const ValueList& list) { return list.size() > max_sorted_values; })) {
    for (const ValueList& list : lists) {
      for (const ValueList::Run& run : list.runs()) {
        if (!values.contains(run.first) || !values.contains(list[run.start + run.count - 1]))
          values.add(run.first, run.step, run.count);
      }
    }
    return;
  }
  std::set<ValueId> distinct;
  for (const ValueList& list : lists) {
    for (std::uint64_t i = 0; i < list.size(); ++i) distinct.insert(list[i]);
  }
  distinct.erase(no_value);
  std::vector<ValueId> ids(distinct.begin(), distinct.end());
  is_ordered =
      std::ranges::all_of(ids, [&](ValueId id) { return std::isfinite(number_of(id, pool).value_or(NAN)); });
  if (is_ordered) std::ranges::stable_sort(ids, {}, [&](ValueId id) { return *number_of(id, pool); });
  values = as_runs(ids);
}

Features::Features(const std::vector<SearchAxis>& axes) : axes_(&axes) {
  using enum Feature::Kind;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const ValueList& values = axes[i].values;
    if (values.size() < 2) continue;
    if (values.size() == 2 || !axes[i].is_ordered) {
      features_.push_back({identity, i, two_values_weight});
      continue;
    }
    features_.push_back({rank, i, rank_weight});
    if (!axes[i].is_long()) features_.push_back({identity, i, identity_weight});
    if (values.size() > 4 && values[0] >= min_integer)
      features_.push_back({power_of_two, i, power_of_two_weight});
  }
  std::ranges::stable_partition(features_, [](const Feature& each) { return each.kind != identity; });
}

// Where an axis does not apply, it lies in the middle.
std::vector<double> Features::of(const Configuration& configuration) const {
  std::vector<double> ranks, coordinates;
  for (std::size_t i = 0; i < configuration.size(); ++i) {
    const auto index = (*axes_)[i].values.find(configuration[i]);
    ranks.push_back(index ? static_cast<double>(*index) : -1);
  }
  coordinates.reserve(features_.size());
  for (const auto& [kind, axis, weight] : features_) {
    const ValueId value = configuration[axis];
    const double rank = ranks[axis], last = static_cast<double>((*axes_)[axis].values.size() - 1);
    switch (kind) {
      case Feature::Kind::rank: coordinates.push_back(rank < 0 ? 0.5 : rank / last); break;
      case Feature::Kind::power_of_two:
        coordinates.push_back(value > 0 && std::has_single_bit(static_cast<std::uint64_t>(value)) ? 1 : 0);
        break;
      case Feature::Kind::identity: coordinates.push_back(rank); break;
    }
  }
  return coordinates;
}

}  // namespace warpsweep
