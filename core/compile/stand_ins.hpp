// NVRTC has no C or C++ library, and no host compiler. These stand in for them, so that a source means what
// it means to nvcc. A source that needs more does not compile with NVRTC, and goes to nvcc.
#pragma once

#include "compile/compile_task.hpp"

namespace warpsweep {

// A folder in the cache with the headers that kernels often include, cut to what device code can use. They
// are files, because a header that NVRTC is given in memory wins even over a file of that name beside the one
// that includes it, such as libcu++'s own "climits".
fs::path standard_header_folder();

// The headers that nvcc includes by itself, and those of its macros that the source mentions.
std::string as_under_nvcc(const CompileTask& task);

}  // namespace warpsweep
