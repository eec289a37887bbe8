#pragma once

#include "run/loop.hpp"

namespace warpsweep {

// Measures the points of these stored rows again with counters, and stores nothing. The time is taken again
// too, so that it belongs to the same code and GPU as the counters. Returns the new rows by their points'
// hashes.
std::map<std::string, Row, std::less<>> measure_with_counters(Plan plan, const Rows& rows, Session& session);

}  // namespace warpsweep
