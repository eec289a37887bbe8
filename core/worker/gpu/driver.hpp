// Calls to CUDA's driver API. The runtime API knows only the kernels of its own copy of the runtime, and a
// plugin has another. So only the driver API can inspect a plugin's kernels. It is opened at run time, since
// linking to it would keep the worker from starting on a machine without one.
#pragma once

#include <cuda.h>

#include <string>

#include "model/error.hpp"

namespace warpsweep {

// A CUDA call of warpsweep's own has failed. That is the machine's fault, unless Harness finds that the
// plugin has broken the context. It cannot be in cuda.hpp, since nvcc compiles that header too, and rejects
// {fmt}'s checked format strings.
struct CudaError : MachineError {
  CudaError(const char* call, const char* file, int line, const std::string& error, bool passes = false)
      : MachineError("{} failed at {}:{} with {}", call, file, line, error), cause(error) {
    may_pass = passes;
  }

  std::string cause;  // The error alone, without the call that met it.
};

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

// How many such blocks can be resident on one multiprocessor.
inline int blocks_a_multiprocessor(CUfunction function, int threads, std::size_t dynamic_shared_bytes) {
  int blocks = 0;
  DRIVER_CHECK(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, function, threads, dynamic_shared_bytes);
  return blocks;
}

}  // namespace warpsweep
