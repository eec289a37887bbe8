#pragma once

#include "syntax/cpp.hpp"

namespace warpsweep {

// A sweep file with a variant for each kernel. A signature does not say how long a buffer is, nor what a
// thread does, so these are guesses, and a comment "FILL IN" marks each line that holds one.
std::string starter_sweep(const std::string& name, const std::string& source,
                          const std::vector<SourceKernel>& kernels);

}  // namespace warpsweep
