// CudaError cannot be in cuda.hpp: nvcc compiles that header too, and rejects {fmt}'s checked format strings.
#pragma once

#include "model/error.hpp"

namespace warpsweep {

// A CUDA call of warpsweep's own has failed. That is the machine's fault, unless Harness finds that the
// plugin has broken the context.
struct CudaError : MachineError {
  CudaError(const char* call, const char* file, int line, const std::string& error, bool passes = false)
      : MachineError("{} failed at {}:{} with {}", call, file, line, error), cause(error) {
    may_pass = passes;
  }

  std::string cause;  // The error alone, without the call that met it.
};

}  // namespace warpsweep
