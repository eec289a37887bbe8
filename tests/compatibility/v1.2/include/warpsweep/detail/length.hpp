// A buffer's length: numbers and integer parameters joined by +, - and *, such as `2 * m * k` or
// `(width + 2) * (height + 2)`. It is recorded when declared, and worked out for each problem.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "warpsweep/abi.h"
#include "warpsweep/detail/stop.hpp"

namespace warpsweep {
namespace detail {

struct Term {
  enum class Kind : std::uint8_t { constant, parameter, add, subtract, multiply };

  Kind kind;
  std::uint64_t value;  // A constant, or a parameter's index.
};

}  // namespace detail

struct Length {
  Length(std::size_t constant) : postfix{{detail::Term::Kind::constant, constant}} {}

  std::vector<detail::Term> postfix;
};

namespace detail {

inline Length combine(Length left, const Length& right, Term::Kind operation) {
  for (const Term& term : right.postfix) left.postfix.push_back(term);
  left.postfix.push_back({operation, 0});
  return left;
}

// Saturates, so that the host skips a length past 2^64 for its size.
inline std::uint64_t apply(Term::Kind operation, std::uint64_t left, std::uint64_t right) {
  if (operation == Term::Kind::add) return left > UINT64_MAX - right ? UINT64_MAX : left + right;
  if (operation == Term::Kind::multiply)
    return right != 0 && left > UINT64_MAX / right ? UINT64_MAX : left * right;
  if (right > left) fail("a buffer's length is negative");
  return left == UINT64_MAX ? left : left - right;
}

// Zero while one of its parameters has no value.
inline std::uint64_t evaluate(const Length& length, const warpsweep_value* values) {
  std::vector<std::uint64_t> stack;
  for (const Term& term : length.postfix) {
    if (term.kind == Term::Kind::constant) {
      stack.push_back(term.value);
    } else if (term.kind == Term::Kind::parameter) {
      const warpsweep_value& value = values[term.value];
      if (value.is_set == 0) return 0;
      if (value.integer < 0) fail("a buffer's length is negative");
      stack.push_back(static_cast<std::uint64_t>(value.integer));
    } else {
      const std::uint64_t right = stack.back();
      stack.pop_back();
      stack.back() = apply(term.kind, stack.back(), right);
    }
  }
  return stack.back();
}

}  // namespace detail

inline Length operator+(Length left, const Length& right) {
  return detail::combine(std::move(left), right, detail::Term::Kind::add);
}
inline Length operator-(Length left, const Length& right) {
  return detail::combine(std::move(left), right, detail::Term::Kind::subtract);
}
inline Length operator*(Length left, const Length& right) {
  return detail::combine(std::move(left), right, detail::Term::Kind::multiply);
}

}  // namespace warpsweep
