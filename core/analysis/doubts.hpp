// A reference is code too, and may be the one that is wrong. It is in doubt for a problem if two variants
// have the same outputs as each other, which differ from the reference's, and no variant but its own agrees
// with it.
//
// Two variants may just as well share a bug, so their rows stay `wrong`. They and the reference's rows get
// the caveat `doubtful-reference`, and the problem has no winner until the user has decided.
#pragma once

#include "model/row.hpp"

namespace warpsweep {

// The rows that gain or lose the caveat, by their positions.
std::map<std::size_t, Row> revise_doubts(const Rows& rows);

// What to say if any problem's reference is in doubt.
std::optional<std::string> doubt_warning(const Rows& rows);

}  // namespace warpsweep
