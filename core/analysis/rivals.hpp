// Chooses the rows that `explain` sets side by side.
#pragma once

#include "analysis/best.hpp"

namespace warpsweep {

using Rivals = std::vector<const Row*>;

// For each contest on a GPU: its winner, and the best row of `baseline`, or a middling row if there is none
// or it has won. The second is of the winner's memory mode, so that the two differ in their kernels alone.
std::vector<Rivals> usual_rivals(const std::vector<Contest>& contests);
// The winner of the row's contest, and the row. A winner gets its usual rival.
Rivals rivals_of(const Row& row, const std::vector<Contest>& contests);

}  // namespace warpsweep
