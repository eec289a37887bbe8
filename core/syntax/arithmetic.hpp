// What the operators of rules and numbers do.
#pragma once

#include <cstdint>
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

}  // namespace warpsweep
