// Arithmetic on ranges of integers, which can tell that a rule holds nowhere in a part of a space.
#pragma once

#include <optional>

#include "syntax/arithmetic.hpp"

namespace warpsweep {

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
