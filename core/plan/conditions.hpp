// An application asks for problems that were never measured, so an export must know where a configuration
// is valid. It has only the rows to go by. So each row has its sweep's rules in the column `rules`, with
// its own configuration put in. What is left is a condition on the problem's numbers, such as
// `param.m % 128 == 0`.
#pragma once

#include "model/formula.hpp"
#include "plan/filter.hpp"

namespace warpsweep {

// Whether the rule reads a column of the problem. Any other says the same of a configuration everywhere.
bool depends_on_problem(const Rule& rule, const Descriptor& plugin);

// What the filter asks of a problem on which this point's configuration is to run.
Formula condition_of(const Filter& filter, std::span<const ValueId> point, const Descriptor& plugin);

}  // namespace warpsweep
