// Undoes what a spreadsheet, pandas or a person does to a results file when saving it again.
#pragma once

#include <span>

#include "model/row.hpp"

namespace warpsweep {

// Takes off what may stand before a CSV file's header, and returns its separator. Throws InputError for
// UTF-16.
char skip_to_header(std::string_view& text, std::string_view name);

// The spelling that warpsweep has for a column's name: "param.density" for " Param.Density".
std::string canonical_column(std::string_view typed);

// Gives the cells of one file their original spelling. It has state because a file has one decimal mark.
class CellRestorer {
 public:
  explicit CellRestorer(char separator) : separator_(separator) {}

  // Throws InputError if the original cannot be known, as for a number that was rounded.
  void restore(std::string& cell, CellType type, std::string_view column);
  bool saw_decimal_commas() const { return decimal_mark_ == ','; }

 private:
  bool restore_real(std::string& cell);

  char separator_;
  char decimal_mark_ = 0;
};

// R writes NA in each empty cell. If a numeric cell of the row is NA, this empties all such cells, and
// returns true.
bool restore_missing(Strings& cells, std::span<const CellType> types);

// Respells a cell that looks like a real number, such as 0,5 or 1.00E-05 or 32.0.
void restore_number(std::string& cell);

}  // namespace warpsweep
