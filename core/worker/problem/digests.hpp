#pragma once

#include "model/digest.hpp"
#include "worker/problem/problem.hpp"

namespace warpsweep {

// The values are on the host. Results files store digests, so the method cannot change.
Digest digest_of(Region values, Element element, Tolerance allowed);
// The column `expected`. It is empty if no output has expected values.
std::string digest_expected(const Problem& problem);
// The same of other outputs. `used` has each buffer's used part, wherever that is.
std::string digest_outputs(const Problem& problem, const std::vector<Region>& used);

}  // namespace warpsweep
