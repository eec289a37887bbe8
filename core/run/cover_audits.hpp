// A cover may take a configuration that wins no problem, and `best` cannot audit it. So a run audits, for the
// covers of up to eight configurations, one row of each configuration that has passed no audit, and all the
// rows that one serves which has gone wrong elsewhere. Auditing every row that a cover serves would cost a
// sweep of many problems more than measuring it.
#pragma once

#include "model/row.hpp"

namespace warpsweep {

using CanAudit = std::function<bool(const Row&)>;

// The positions of the rows that are still to be audited.
std::set<std::size_t> unproven_in_covers(const Rows& rows, const CanAudit& can_audit);

}  // namespace warpsweep
