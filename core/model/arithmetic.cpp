#include "model/arithmetic.hpp"

#include <algorithm>
#include <cmath>

namespace warpsweep {
namespace {

using Integer = std::int64_t;

constexpr ArithmeticError overflow{"overflows 64 bits"};
constexpr ArithmeticError by_zero{"divides by zero"};

Integer narrow(__int128_t wide) {
  if (wide < INT64_MIN || wide > INT64_MAX) throw ArithmeticError(overflow);
  return static_cast<Integer>(wide);
}

Integer power(Integer base, Integer exponent) {
  if (exponent < 0) throw ArithmeticError{"raises an integer to a negative power"};
  Integer result = 1;
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) result = narrow(__int128_t{result} * base);
    if (exponent > 1) base = narrow(__int128_t{base} * base);
  }
  return result;
}

template <class T>
Integer compare(Operator operation, T left, T right) {
  switch (operation) {
    case Operator::less: return left < right;
    case Operator::at_most: return left <= right;
    case Operator::greater: return left > right;
    case Operator::at_least: return left >= right;
    case Operator::equal: return left == right;
    default: return left != right;
  }
}

Integer on_integers(Operator operation, Integer left, Integer right) {
  switch (operation) {
    case Operator::add: return narrow(__int128_t{left} + right);
    case Operator::subtract: return narrow(__int128_t{left} - right);
    case Operator::multiply: return narrow(__int128_t{left} * right);
    case Operator::divide:
      if (right == 0) throw ArithmeticError(by_zero);
      return right == -1 ? narrow(-__int128_t{left}) : left / right;
    case Operator::remainder:
      if (right == 0) throw ArithmeticError(by_zero);
      return right == -1 ? 0 : left % right;
    case Operator::power: return power(left, right);
    case Operator::shift:
      if (right < 0) throw ArithmeticError{"shifts by a negative count"};
      return left == 0 ? 0 : narrow(__int128_t{left} * power(2, right));
    case Operator::min: return std::min(left, right);
    case Operator::max: return std::max(left, right);
    case Operator::ceil_div: {
      if (right == 0) throw ArithmeticError(by_zero);
      const __int128_t quotient = __int128_t{left} / right;
      return narrow(quotient + (quotient * right != left && (left < 0) == (right < 0) ? 1 : 0));
    }
    default: return compare(operation, left, right);
  }
}

double on_reals(Operator operation, double left, double right) {
  if (right == 0 && (operation == Operator::divide || operation == Operator::remainder))
    throw ArithmeticError(by_zero);
  switch (operation) {
    case Operator::add: return left + right;
    case Operator::subtract: return left - right;
    case Operator::multiply: return left * right;
    case Operator::divide: return left / right;
    case Operator::remainder: return std::fmod(left, right);
    case Operator::power: return std::pow(left, right);
    case Operator::min: return std::min(left, right);
    case Operator::max: return std::max(left, right);
    case Operator::ceil_div: return std::ceil(left / right);
    default: return left * std::exp2(right);
  }
}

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

double as_real(const Value& value) {
  if (const auto* integer = std::get_if<Integer>(&value)) return static_cast<double>(*integer);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  throw ArithmeticError{"uses text as a number; text can only be compared with == and !="};
}

Value apply(Operator operation, const Value& left, const Value& right) {
  const auto* first = std::get_if<Integer>(&left);
  const auto* second = std::get_if<Integer>(&right);
  if (first != nullptr && second != nullptr) return on_integers(operation, *first, *second);

  const bool uses_text =
      std::holds_alternative<std::string_view>(left) || std::holds_alternative<std::string_view>(right);
  if (uses_text && operation >= Operator::equal)
    return Integer{(left == right) == (operation == Operator::equal)};
  if (operation >= Operator::less) return compare(operation, as_real(left), as_real(right));
  const double result = on_reals(operation, as_real(left), as_real(right));
  if (!std::isfinite(result)) throw ArithmeticError{"has no finite value"};
  return result;
}

bool is_true(const Value& value) { return as_real(value) != 0; }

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
