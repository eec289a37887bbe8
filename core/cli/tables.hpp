// Lays tables out. The first of `lines` has the headings, and a column without any cell is left out.
#pragma once

#include "model/text.hpp"

namespace warpsweep {

// Each line whole, however wide. Columns that hold only numbers are aligned right.
std::string whole_table(const std::vector<Strings>& lines, std::string_view indent);

// For things side by side, with a first column that names the lines. The columns that do not fit follow as a
// further table, which has the names again.
std::string fitted_table(const std::vector<Strings>& lines, std::string_view indent, std::size_t width);

// For a list of things, one to a line. What all have in common is said once above them, and the columns that
// do not fit go under each line. `labels` are the headings of the columns that name a thing, which always
// stay.
std::string fitted_list(const std::vector<Strings>& lines, const Strings& labels, std::size_t width);

}  // namespace warpsweep
