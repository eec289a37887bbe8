// The ways in which a step ends early.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "warpsweep/abi.h"

namespace warpsweep {

namespace detail {
// Not a std::exception, so that a plugin's own handlers let it pass.
struct Stop {
  std::int32_t status;
  std::string reason;
};

// The shared memory that a kernel has just been refused, and the most that the GPU gives a block. The SDK's
// library notes it.
struct SharedMemoryRefusal {
  std::size_t wanted, limit;
};
inline SharedMemoryRefusal shared_memory_refusal{};
}  // namespace detail

// This point cannot run here: a `skipped` row. In a reference or a check: it cannot be judged.
[[noreturn]] inline void skip(std::string reason) { throw detail::Stop{WARPSWEEP_SKIP, std::move(reason)}; }

// In a check: a `wrong` row.
[[noreturn]] inline void wrong(std::string reason) { throw detail::Stop{WARPSWEEP_WRONG, std::move(reason)}; }

// A `failed` row. In resolve: an error in the sweep file.
[[noreturn]] inline void fail(std::string reason) { throw detail::Stop{WARPSWEEP_FAIL, std::move(reason)}; }

// Ends the step if a CUDA call failed. Running into one of the device's limits is a skip.
inline void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::string reason = std::string(cudaGetErrorName(error)) + ": " + cudaGetErrorString(error);
  if (error == cudaErrorLaunchOutOfResources) skip(reason + " (the block needs too many registers)");
  if (error == cudaErrorMemoryAllocation) skip(reason);
  if (error == cudaErrorCooperativeLaunchTooLarge)
    skip(reason + " (all blocks of a cooperative launch must fit on the GPU at once)");
  if (const auto refusal = std::exchange(detail::shared_memory_refusal, {});
      error == cudaErrorInvalidValue && refusal.wanted != 0) {
    skip("needs " + std::to_string(refusal.wanted) + " bytes of shared memory a block; this GPU allows " +
         std::to_string(refusal.limit));
  }
  if (error == cudaErrorInvalidConfiguration || error == cudaErrorInvalidValue) {
    reason +=
        " (check the launch's grid, and that a block has at most 1024 threads; over 48 KiB of dynamic shared "
        "memory needs cudaFuncSetAttribute with cudaFuncAttributeMaxDynamicSharedMemorySize)";
  }
  if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorUnsupportedPtxVersion) {
    reason +=
        " (the plugin has no code for this GPU: add the GPU to "
        "CMAKE_CUDA_ARCHITECTURES or, for a .cu file, correct -arch in the sweep's `compile` flags)";
  }
  fail(reason);
}

}  // namespace warpsweep
