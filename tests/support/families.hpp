// What every kernel family must pass.
#pragma once

#include "support/sandbox.hpp"

namespace warpsweep::test {

// The start of a sweep that checks and hardly times.
inline const std::string quick = "measure: {samples: 1, transfers: false}\n";

// Small sizes, primes, and both sides of the edges of vectors, warps, blocks and tiles.
inline const std::string awkward_sizes =
    "1,2,15,16,17,31,33,127,1023,1025,4095,4097,16383,16384,16385,65537,262147,1000003";

// Runs a sweep on awkward sizes and blocks in each memory mode. `options` may set those axes again.
// Every row must be ok, or skipped with a reason that names the block.
void check_awkward_cases(const std::string& yaml, const Names& options = {});

}  // namespace warpsweep::test
