// The rules that remove points: `require`, `exclude`, and blocks that a variant cannot take.
#pragma once

#include "model/expression.hpp"
#include "sweep/axis.hpp"
#include "syntax/keys.hpp"

namespace warpsweep {

// A parameter of this name keeps it.
inline const std::string multiprocessors_name = "multiprocessors";

// What may be named where an expression stands.
struct Vocabulary {
  const AxisTypes& axes;
  // Throws a Mistake if the axis may not be used here, or if it is null because there is none of this name.
  std::function<void(const std::string& typed, const AxisType* axis)> admit;
  std::optional<Strings> buffers;  // Those that length() and shape() take, if lengths are known here.
  bool wants_condition = false;
};

// Reads an expression, and binds its names. Rules and declarations have this one language, and differ only in
// which names they may use. Throws a Mistake.
Expression read_expression(const Node& node, const Vocabulary& vocabulary);

struct Rule {
  // For each key of an entry of `exclude`, the values of its one column, or of the three of `block`.
  using Exclusion = std::vector<std::vector<ValueList>>;

  std::string label;
  std::optional<Location> where;  // The rule on blocks stands in no file.
  Strings columns;                // The columns that it reads. A point in which one of them is empty passes.
  std::variant<Expression, Exclusion> test;
  bool reads_derived = false;  // It reads a value that the plugin may derive.
};

// `given` are the sweep's axes; a rule cannot name a define that is not among them.
Rule read_require(const Node& node, const AxisTypes& types, const Strings& given);
Rule read_exclude(const Node& node, const AxisTypes& types, const Strings& given, AxisReader& reader,
                  Mistakes& mistakes);
Rule block_fits_variant(const Descriptor& plugin, const AxisTypes& types);

// The axes of a map, such as `axes` or an entry of `exclude`.
Fields axis_fields(const Node* map, std::string_view what, const AxisTypes& types, Mistakes& mistakes);

}  // namespace warpsweep
