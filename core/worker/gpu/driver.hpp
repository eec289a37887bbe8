// Calls to CUDA's driver API. The runtime API knows only the kernels of its own copy of the runtime, and a
// plugin has another. So only the driver API can inspect a plugin's kernels. It is opened at run time, since
// linking to it would keep the worker from starting on a machine without one.
#pragma once

#include <cuda.h>

#include <string>

namespace warpsweep {

void* find_in_driver(const char* name);
std::string describe(CUresult result);
// Throws a CudaError unless the call has succeeded.
void check_driver(CUresult result, const char* call, const char* file, int line);

#define DRIVER_FUNCTION(function)                                                                 \
  [] {                                                                                            \
    static const auto found = reinterpret_cast<decltype(&(function))>(find_in_driver(#function)); \
    return found;                                                                                 \
  }()
#define DRIVER_CHECK(function, ...) \
  check_driver(DRIVER_FUNCTION(function)(__VA_ARGS__), #function, __FILE_NAME__, __LINE__)

inline int function_attribute(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  DRIVER_CHECK(cuFuncGetAttribute, &value, which, function);
  return value;
}

}  // namespace warpsweep
