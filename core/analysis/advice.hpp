// Judges one row by its own counters: which changes to its kernel are most likely to make it faster.
//
// Each rule that holds guesses the share of the time that its change would save, and the guesses rank the
// advice. A fault that is counted, such as a wasted sector, is credited in full. A mere sign of strain, such
// as a long wait, is credited with half, since a change hides only a part of it. Evidence cites only the
// row's own columns, so that the reader finds each figure in the table.
#pragma once

#include "model/row.hpp"

namespace warpsweep {

struct Advice {
  std::string name;              // Such as "wasted sectors".
  std::string evidence, change;  // Whole sentences, in which "it" is the row.
  double saving = 0;
};

// Rows of release 1.1 have too few counters.
inline bool can_advise(const Row& row) { return !row["issue_pct"].empty(); }

// At most two, the most promising first. A row that is at the limit of its tensor cores may get none.
std::vector<Advice> advice_on(const Row& row);

}  // namespace warpsweep
