// What `best`, `compare` and the end of a run share.
#pragma once

#include <span>

#include "analysis/axes.hpp"
#include "analysis/best.hpp"

namespace warpsweep {

std::optional<By> parse_by(const std::optional<std::string>& typed);
// An empty optional gives an empty text.
std::string decimal(std::optional<double> number, int places, std::string_view unit = "");
// "4.22 us" or "1.27 mJ", of a figure in the unit of Row::cost().
std::string format_cost(By by, double cost);
// The same as a CSV cell, which is in microseconds or millijoules.
std::string cost_cell(By by, std::optional<double> cost);
// The table of `best`, which also closes a run.
void print_winners(std::span<const Contest> contests, const Axes& axes);

}  // namespace warpsweep
