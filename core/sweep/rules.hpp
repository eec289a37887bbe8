// The rules that remove points: `require`, `exclude`, and blocks that a variant cannot take.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "sweep/axis.hpp"
#include "syntax/bounds.hpp"
#include "syntax/keys.hpp"

namespace warpsweep {

struct Rule {
  using Test = std::function<bool(std::span<const ValueId> point)>;

  std::string label;
  Location where;
  Strings columns;  // The columns that it reads. A point in which one of them is empty passes.
  // Gives the test, once the place of each column in a point is known. The test may throw a Mistake.
  std::function<Test(const std::vector<std::size_t>& positions)> bind;
  bool after_resolve = false;  // It reads a value that the plugin may derive.
  bool is_exclude = false;
  // An earlier rule can be tested only after the problem is resolved. An arithmetic error in this rule is
  // therefore put off until then, since the earlier rule may remove the point.
  bool may_be_guarded = false;
  // False if it holds at no point whose `columns` lie within these bounds. Only `require` can tell.
  std::function<bool(std::span<const Bounds> columns)> may_hold;
};

// `given` are the sweep's axes; a rule cannot name a define that is not among them.
Rule read_require(const Node& node, const AxisTypes& types, const Strings& given, const ValuePool& pool);
Rule read_exclude(const Node& node, const AxisTypes& types, const Strings& given, AxisReader& reader,
                  Mistakes& mistakes);
Rule block_fits_variant(const Descriptor& plugin, ValuePool& pool);

// The axes of a map, such as `axes` or an entry of `exclude`.
Fields axis_fields(const Node* map, std::string_view what, const AxisTypes& types, Mistakes& mistakes);

}  // namespace warpsweep
