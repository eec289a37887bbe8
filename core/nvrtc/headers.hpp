#pragma once

#include <map>
#include <string>

namespace warpsweep {

// NVRTC has no C or C++ library. These stand in for the headers that kernels often include, with the parts
// that device code can use. A source that needs more does not compile here, and goes to nvcc.
const std::map<std::string, std::string>& standard_headers();

}  // namespace warpsweep
