// Reads the counters of two rows as an engineer would, to tell why one is slower than the other.
//
// A cause is named only if the slower row has clearly more of it than the faster one, and enough of it to
// matter. One fault moves several counters: spills add instructions, and uncoalesced access adds DRAM
// traffic. So a symptom is named only where no more specific cause accounts for it.
#pragma once

#include "analysis/best.hpp"

namespace warpsweep {

// The rows that `explain` sets side by side.
using Rivals = std::vector<const Row*>;

// For each contest on a GPU: its winner, and the best row of `baseline`, or a middling row if there is none
// or it has won. The second is of the winner's memory mode, so that the two differ in their kernels alone.
std::vector<Rivals> usual_rivals(const std::vector<Contest>& contests);
// The winner of the row's contest, and the row. A winner gets its usual rival.
Rivals rivals_of(const Row& row, const std::vector<Contest>& contests);

struct Cause {
  std::string name;      // Such as "bank conflicts".
  std::string evidence;  // Whole sentences, in which "it" is the slower row.
};

// The specific causes come first. Without counters, only spills and too few blocks can be seen.
std::vector<Cause> causes_of_slowness(const Row& slower, const Row& faster);

// Says how a row compares with one that is no slower, and why. The two names start sentences.
Strings explain_difference(const Row& slower, const std::string& slower_name, const Row& faster,
                           const std::string& faster_name);

}  // namespace warpsweep
