// What the steps of an audit mean for a row. worker/problem/audit.hpp describes the steps themselves.
#pragma once

#include "model/messages.hpp"
#include "model/row.hpp"

namespace warpsweep {

// Calls `make_step` for each step, and returns what the audit adds to its point's outcome. A strict audit
// also fails a fragile variant, unless the sweep has stated the range of its inputs.
Outcome audit(const std::function<Measurement(Purpose)>& make_step, bool is_strict);

// A row that has failed its audit loses all that was measured.
Row with_audit(const Row& row, const Outcome& audit);

}  // namespace warpsweep
