// Times with their uncertainty, and when two of them differ.
#pragma once

#include <cstdint>
#include <optional>

#include "model/row.hpp"

namespace warpsweep {

enum class By : std::uint8_t { kernel, total };
inline const Strings by_names{"kernel", "total"};

inline const std::string& name_of(By by) { return by_names.at(static_cast<std::size_t>(by)); }

// Medians move by this much from one series to the next, which their intervals cannot show.
constexpr double tie_microseconds = 0.2;

// How far the interval is taken to reach either side of a median that has too few samples for one.
constexpr double assumed_spread = 0.1;

// A median and its 95% interval, in microseconds.
struct Estimate {
  double median = 0, low = 0, high = 0;
  bool interval_is_assumed = false;
};

// Returns nothing for a row that has no time of that kind.
std::optional<Estimate> estimate_of(const Row& row, By by);
bool differ(const Estimate& left, const Estimate& right);

}  // namespace warpsweep
