// A cover may take a configuration that wins no problem, and `best` cannot audit it. So a run chooses the
// covers of one to eight configurations itself. It audits one row of each configuration that has had no
// audit. If a configuration has gone wrong on some problem, it audits all the rows that this one serves.
// Doing so for every configuration would cost a sweep of many problems more than measuring it.
#pragma once

#include "model/row.hpp"

namespace warpsweep {

using CanAudit = std::function<bool(const Row&)>;

// The positions of the rows that are still to be audited.
std::set<std::size_t> unproven_in_covers(const Rows& rows, const CanAudit& can_audit);

}  // namespace warpsweep
