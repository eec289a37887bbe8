#include "search/domain.hpp"

#include <cmath>
#include <set>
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

}  // namespace warpsweep
