// Reads the column `rules`, which plan/conditions.hpp describes.
#pragma once

#include "cover/cover.hpp"
#include "model/formula.hpp"

namespace warpsweep {

// Each operand is a column. Throws InputError.
Expression read_condition(std::string_view text);

bool reads_as_real(std::string_view condition, const std::string& column);

// What one of these cells or another allows. The columns that are not `open` have their values in `problem`.
Formula any_condition(const std::set<std::string_view>& cells, const Row& problem, const Strings& open);

// The gaps that a run could fill, as far as the rows tell.
std::vector<Gap> allowed_gaps(const Workload& workload, std::vector<Gap> gaps);

}  // namespace warpsweep
