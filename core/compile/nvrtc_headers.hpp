#pragma once

#include "system/files.hpp"

namespace warpsweep {

// NVRTC has no C or C++ library. This folder in the cache has stand-ins for the headers that kernels often
// include, with the parts that device code can use. A source that needs more does not compile here, and goes
// to nvcc.
//
// They are files, because a header that NVRTC is given in memory wins even over a file of that name beside
// the one that includes it, such as libcu++'s own "climits".
fs::path standard_header_folder();

}  // namespace warpsweep
