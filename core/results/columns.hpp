// The columns of a results file, and what goes into them.
#pragma once

#include "model/outcome.hpp"
#include "model/point.hpp"

namespace warpsweep {

constexpr int results_format = 1;

// All columns of a file that holds at least `wanted`, in their order. Unknown ones go last.
Strings results_columns(const Strings& wanted);
// Whether a column always holds a number, and whether that is an integer.
bool is_numeric_column(std::string_view column);
bool is_integer_column(std::string_view column);

// What a row must share with a point to be reused for it.
struct Stamp {
  std::string point, problem, build, measure, device, driver;
};

// Adds the outcome, time, rate and launch columns. `transfers` says whether the point has a total.
void add_outcome(Cells& cells, const Outcome& outcome, bool transfers);
void add_stamp(Cells& cells, const Stamp& stamp);

}  // namespace warpsweep
