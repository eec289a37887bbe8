// The kernels whose choice between L1 and shared memory the plugin has set. The SDK's library notes them.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <utility>
#include <vector>

namespace warpsweep::detail {

// Each is a kernel's symbol, and one of abi.h's kinds of preference.
inline std::vector<std::pair<const void*, std::int32_t>> untaken_preferences;

inline void* take_preference(std::int32_t* kind) {
  while (!untaken_preferences.empty()) {
    const void* symbol = untaken_preferences.back().first;
    *kind = untaken_preferences.back().second;
    untaken_preferences.pop_back();
    cudaFunction_t kernel = nullptr;
    if (cudaGetFuncBySymbol(&kernel, symbol) == cudaSuccess) return kernel;
    cudaGetLastError();
  }
  return nullptr;
}

}  // namespace warpsweep::detail
