// The winners that each command names, for tests of whether they agree.
#pragma once

#include "support/sandbox.hpp"

namespace warpsweep::test {

// The winner's label by its problem's, from the table that `run` or `best` prints.
Cells printed_winners(const std::string& table);

// The `point` of each winner of out.csv. This checks that `best`, the export and the report all name those,
// and that `best` agrees with what a run has printed.
Strings agreed_winners(const Sandbox& box, const Result& run);

// The rows of out.csv that `best` ranks.
Rows competing_rows(const Sandbox& box);

}  // namespace warpsweep::test
