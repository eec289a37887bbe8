// What the operators of rules and numbers do.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

namespace warpsweep {

using Value = std::variant<std::int64_t, double, std::string_view>;

enum class Operator : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  remainder,
  power,
  shift,
  min,
  max,
  ceil_div,
  less,
  at_most,
  greater,
  at_least,
  equal,
  unequal
};

struct ArithmeticError {
  const char* cause;
};

// Integers stay exact, and divide as in C. A real on either side makes the result real. Comparisons give 0
// or 1.
Value apply(Operator operation, const Value& left, const Value& right);
double as_real(const Value& value);
bool is_true(const Value& value);

// Arithmetic on ranges of integers, which can tell that a rule holds nowhere in a part of a space.
struct Interval {
  std::int64_t low, high;
};

// Nothing is known of a real, of a text, or of a result that may overflow.
using Bounds = std::optional<Interval>;

// These hold each value that the operands may give without an error.
Bounds apply(Operator operation, const Bounds& left, const Bounds& right);
Interval truth_of(const Bounds& value);
Bounds either(const Bounds& one, const Bounds& other);

}  // namespace warpsweep
