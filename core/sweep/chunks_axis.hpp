// The axis `chunks` applies only where `memory` is pipelined.
#pragma once

#include "sweep/reader.hpp"

namespace warpsweep {

// The group of the axis with this column, or null.
AxisGroup* group_with(SweepDefinition& sweep, std::string_view column);

bool asks_for_pipelining(SweepDefinition& sweep, ValuePool& pool);

// Joins the groups of `memory` and `chunks` into one, in which each other memory mode stands once and without
// a value of `chunks`. Returns false if the sweep gives `chunks` to no effect. Throws a Mistake.
bool tie_chunks_to_memory(SweepDefinition& sweep, ValuePool& pool);

}  // namespace warpsweep
