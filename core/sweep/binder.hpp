// Reads an expression, and binds its names. Rules and declarations have this one language, and differ only in
// which names they may use.
#pragma once

#include "model/expression.hpp"
#include "sweep/axis_types.hpp"

namespace warpsweep {

// What may be named where an expression stands.
struct Vocabulary {
  const AxisTypes& axes;
  // Throws a Mistake if the axis may not be used here, or if it is null because there is none of this name.
  std::function<void(const std::string& typed, const AxisType* axis)> admit;
  std::optional<Strings> buffers;  // Those that length() takes, if lengths are known here.
  bool wants_condition = false;
};

// Throws a Mistake.
Expression read_expression(const Node& node, const Vocabulary& vocabulary);

}  // namespace warpsweep
