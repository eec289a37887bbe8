// All axes of a sweep, in the groups that move together.
#pragma once

#include "sweep/axis.hpp"
#include "syntax/keys.hpp"

namespace warpsweep {

// Those of a `zip`, the three of `block`, or one alone.
using AxisGroup = std::vector<Axis>;

struct AxisGroups {
  // They include the axes that are left at their defaults. The problem's come first. The variant and block
  // axes hold no_value if the sweep does not set them.
  std::vector<AxisGroup> groups;
  Location where;                // Several sweeps may share it.
  bool has_block_parts = false;  // The sweep gives block.x, block.y or block.z, and not `block`.

  AxisGroup* group_with(std::string_view column);                    // Null if there is none.
  Strings texts_of(std::string_view column, const ValuePool& pool);  // Empty if there is no such axis.
  bool asks_for_pipelining(ValuePool& pool);
  // `chunks` applies only where `memory` is pipelined. This joins their groups into one, in which each other
  // memory mode stands once and without a value of `chunks`. Returns false if the sweep gives `chunks` to no
  // effect. Throws a Mistake.
  bool tie_chunks_to_memory(ValuePool& pool);
};

// `zips` is null if there are none, and `problems` is empty. Mistakes are noted, and leave their axes out.
AxisGroups read_axis_groups(const Fields& axes, const Node* zips, AxisGroup problems, const Location& where,
                            const AxisTypes& types, AxisReader values, Mistakes& mistakes);

}  // namespace warpsweep
