// Decides which rows of two files are compared with each other. Those of a sweep pair by their point. A
// search visits other points each time, so where either file has one, the problem's two winners pair instead.
#pragma once

#include "analysis/changes.hpp"

namespace warpsweep {

// The changes have their rows and times, and no verdicts yet. They are in the order of the old file.
std::vector<Change> pair_up(const Rows& old_rows, const Rows& new_rows, By by);

}  // namespace warpsweep
