// What core often does with a range, and C++20 needs several lines for.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <ranges>
#include <vector>

namespace warpsweep {

// What `make` gives for each of the things.
template <class Things, class Make>
auto each_of(Things&& things, const Make& make) {
  std::vector<std::remove_cvref_t<std::invoke_result_t<Make, std::ranges::range_reference_t<Things>>>> all;
  if constexpr (std::ranges::sized_range<Things>) all.reserve(std::ranges::size(things));
  for (auto&& thing : things) all.push_back(std::invoke(make, thing));
  return all;
}

// A copy of the things that meet the condition.
template <class Things, class Condition>
Things those_of(Things things, const Condition& holds) {
  std::erase_if(things, std::not_fn(holds));
  return things;
}

// The first of the things that meets the condition, or null.
template <class Things, class Condition>
auto* find_where(Things& things, const Condition& holds) {
  const auto found = std::ranges::find_if(things, holds);
  return found == std::ranges::end(things) ? nullptr : &*found;
}

// The number of things, if none has the value.
template <class Things, class Value>
std::size_t index_of(const Things& things, const Value& value) {
  return static_cast<std::size_t>(std::ranges::find(things, value) - things.begin());
}

// It moves from a temporary vector, and copies anything else.
template <class Thing, class More = std::vector<Thing>>
void append(std::vector<Thing>& things, More&& more) {
  if constexpr (std::is_same_v<More, std::vector<Thing>>) {
    std::ranges::move(more, std::back_inserter(things));
  } else {
    things.insert(things.end(), more.begin(), more.end());
  }
}

// The positions first, first + 1 and so on, of `count` consecutive points or rows.
inline std::vector<std::size_t> indices(std::size_t first, std::size_t count) {
  std::vector<std::size_t> all(count);
  std::iota(all.begin(), all.end(), first);
  return all;
}

}  // namespace warpsweep
