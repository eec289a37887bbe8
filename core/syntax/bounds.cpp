#include "syntax/bounds.hpp"

#include <algorithm>

namespace warpsweep {
namespace {

bool holds_zero(Interval range) { return range.low <= 0 && range.high >= 0; }

// For an operation that rises or falls with each operand while the other is held.
Bounds at_corners(Operator operation, Interval left, Interval right) {
  Interval range{INT64_MAX, INT64_MIN};
  try {
    for (const std::int64_t one : {left.low, left.high}) {
      for (const std::int64_t other : {right.low, right.high}) {
        const auto value = std::get<std::int64_t>(apply(operation, Value(one), Value(other)));
        range = {std::min(range.low, value), std::max(range.high, value)};
      }
    }
  } catch (const ArithmeticError&) {
    return std::nullopt;
  }
  return range;
}

Bounds remainders(Interval left, Interval right) {
  if (left.low < 0 || right.low <= 0) return std::nullopt;
  if (left.high < right.low) return left;
  if (right.low == right.high && left.low / right.low == left.high / right.low)
    return Interval{left.low % right.low, left.high % right.low};
  return Interval{0, std::min(left.high, right.high - 1)};
}

}  // namespace

Bounds apply(Operator operation, const Bounds& left, const Bounds& right) {
  constexpr Interval undecided{0, 1};
  if (!left || !right) return operation >= Operator::less ? Bounds(undecided) : std::nullopt;
  switch (operation) {
    case Operator::equal:
    case Operator::unequal: {
      const bool are_apart = left->high < right->low || right->high < left->low;
      const bool are_single = left->low == left->high && right->low == right->high;
      return are_apart || are_single ? at_corners(operation, *left, *right) : undecided;
    }
    case Operator::divide:
    case Operator::ceil_div: return holds_zero(*right) ? std::nullopt : at_corners(operation, *left, *right);
    case Operator::remainder: return remainders(*left, *right);
    case Operator::power: return left->low < 0 ? std::nullopt : at_corners(operation, *left, *right);
    default: return at_corners(operation, *left, *right);
  }
}

Interval truth_of(const Bounds& value) {
  return {value && !holds_zero(*value) ? 1 : 0, value && value->low == 0 && value->high == 0 ? 0 : 1};
}

Bounds either(const Bounds& one, const Bounds& other) {
  if (!one || !other) return std::nullopt;
  return Interval{std::min(one->low, other->low), std::max(one->high, other->high)};
}

}  // namespace warpsweep
