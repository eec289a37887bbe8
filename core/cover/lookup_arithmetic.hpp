// The arithmetic of rules, as model/arithmetic.hpp has it, but without exceptions and text. Like lookup.hpp,
// it is copied into every exported header. A property test keeps the two alike.
#pragma once

#include <climits>
#include <cmath>
#include <optional>

namespace warpsweep::lookup {

struct Number {
  long long whole = 0;
  double real = 0;  // An integer has its value here too.
  bool is_real = false;
};

constexpr Number number(long long whole) { return {whole, static_cast<double>(whole), false}; }
constexpr Number number(double real) { return {0, real, true}; }

// A condition is a program for a stack machine. The first three actions and the last two have an argument.
enum class Action : unsigned char {
  constant,
  field,
  invert,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  power,
  shift,
  least,
  greatest,
  ceil_div,
  less,
  at_most,
  greater,
  at_least,
  equal,
  unequal,
  or_else,
  and_then
};

struct Step {
  Action action;
  int argument;
};

// These return nothing for an overflow or a division by zero, with which no rule holds.
using Integer = std::optional<long long>;

constexpr Integer product(long long left, long long right) {
  if ((left | right) >= 0 && (left | right) <= INT_MAX) return left * right;
  if (left == 0 || right == 0) return 0;
  const bool overflows = (left > 0) == (right > 0)
                             ? (left > 0 ? left > LLONG_MAX / right : left < LLONG_MAX / right)
                             : (left > 0 ? right < LLONG_MIN / left : left < LLONG_MIN / right);
  return overflows ? Integer() : Integer(left * right);
}

constexpr Integer power(long long base, long long exponent) {
  long long result = 1;
  for (; exponent > 0; exponent /= 2) {
    const Integer next = product(result, exponent % 2 != 0 ? base : 1),
                  square = product(base, exponent > 1 ? base : 1);
    if (!next || !square) return {};
    result = *next;
    base = *square;
  }
  return exponent < 0 ? Integer() : Integer(result);
}

constexpr Integer on_integers(Action action, long long left, long long right) {
  switch (action) {
    case Action::add:
      return (right > 0 ? left > LLONG_MAX - right : left < LLONG_MIN - right) ? Integer()
                                                                               : Integer(left + right);
    case Action::subtract:
      return (right < 0 ? left > LLONG_MAX + right : left < LLONG_MIN + right) ? Integer()
                                                                               : Integer(left - right);
    case Action::multiply: return product(left, right);
    case Action::power: return power(left, right);
    case Action::shift: {
      const Integer factor = left == 0 && right > 0 ? Integer(1) : power(2, right);
      return factor ? product(left, *factor) : factor;
    }
    case Action::least: return left < right ? left : right;
    case Action::greatest: return left < right ? right : left;
    default: break;
  }
  if (right == 0) return {};
  if (right == -1) return action == Action::remainder ? Integer(0) : product(left, right);
  if (action == Action::remainder) return left % right;
  return left / right +
         (action == Action::ceil_div && left % right != 0 && (left < 0) == (right < 0) ? 1 : 0);
}

constexpr std::optional<double> on_reals(Action action, double left, double right) {
  if (right == 0 && (action == Action::divide || action == Action::remainder || action == Action::ceil_div))
    return {};
  switch (action) {
    case Action::add: return left + right;
    case Action::subtract: return left - right;
    case Action::multiply: return left * right;
    case Action::divide: return left / right;
    case Action::remainder: return std::fmod(left, right);
    case Action::power: return std::pow(left, right);
    case Action::shift: return left * std::exp2(right);
    case Action::least: return right < left ? right : left;
    case Action::greatest: return left < right ? right : left;
    default: return std::ceil(left / right);
  }
}

template <class Value>
constexpr bool compare(Action action, Value left, Value right) {
  switch (action) {
    case Action::less: return left < right;
    case Action::at_most: return left <= right;
    case Action::greater: return left > right;
    case Action::at_least: return left >= right;
    default: return (left == right) == (action == Action::equal);
  }
}

// Puts the result in place of `left`, unless there is none.
constexpr bool operate(Action action, Number& left, const Number& right) {
  const bool is_real = left.is_real || right.is_real;
  if (action >= Action::less) {
    left = number(
        (is_real ? compare(action, left.real, right.real) : compare(action, left.whole, right.whole)) ? 1LL
                                                                                                      : 0LL);
    return true;
  }
  if (!is_real) {
    const Integer result = on_integers(action, left.whole, right.whole);
    left = number(result.value_or(0));
    return result.has_value();
  }
  left = number(on_reals(action, left.real, right.real).value_or(HUGE_VAL));
  return left.real > -HUGE_VAL && left.real < HUGE_VAL;
}

}  // namespace warpsweep::lookup
