#pragma once

#include "worker/problem/problem.hpp"

namespace warpsweep {

// Says why agreeing with this problem's reference proves little, or returns an empty text. `used` has each
// buffer's used part, of which only the length is read.
std::string why_check_is_weak(const Problem& problem, std::span<const Region> used);

}  // namespace warpsweep
