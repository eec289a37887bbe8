#include "worker/gpu/preferences.hpp"

#include <algorithm>
#include <utility>

namespace warpsweep {
namespace {

// How many small blocks fit on a multiprocessor if the context has this preference. It is zero for a kernel
// that cannot have such blocks.
int blocks_if(cudaFuncCache preference, CUfunction kernel, int dynamic_shared_bytes) {
  CUDA_CHECK(cudaDeviceSetCacheConfig(preference));
  int blocks = 0;
  DRIVER_FUNCTION(cuOccupancyMaxActiveBlocksPerMultiprocessor)(
      &blocks, kernel, 32, static_cast<std::size_t>(dynamic_shared_bytes));
  return blocks;
}

// A number that stands for the kernel's own choice between L1 and shared memory, or zero if it has made none.
// CUDA does not tell a cache configuration, but the occupancy of a kernel without one follows the context's.
int preference_of(CUfunction kernel) {
  const int carveout = function_attribute(kernel, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
  if (carveout != CU_SHAREDMEM_CARVEOUT_DEFAULT) return -1 - carveout;
  const int dynamic =
      std::min(8 << 10, function_attribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES));
  const int bytes = dynamic + function_attribute(kernel, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  // Where two blocks can never fit, no preference shows.
  if (std::cmp_greater(2 * bytes, device_limit(cudaDevAttrMaxSharedMemoryPerMultiprocessor))) return 0;
  cudaFuncCache of_context{};
  CUDA_CHECK(cudaDeviceGetCacheConfig(&of_context));
  const int fewest = blocks_if(cudaFuncCachePreferL1, kernel, dynamic);
  const int most = blocks_if(cudaFuncCachePreferShared, kernel, dynamic);
  CUDA_CHECK(cudaDeviceSetCacheConfig(of_context));
  return fewest == most ? most : 0;
}

}  // namespace

void KernelPreferences::note_reported(const std::vector<Preference>& preferences, const std::string& point) {
  for (const Preference& preference : preferences) setters_[preference] = point;
}

bool KernelPreferences::is_left_by_another(const std::string& point,
                                           const std::set<CUfunction>* launched) const {
  return std::ranges::any_of(setters_, [&](const auto& entry) {
    const auto& [preference, setter] = entry;
    return setter != point && (launched == nullptr || launched->contains(preference.first));
  });
}

bool KernelPreferences::has_outlasted_configuration(const std::set<CUfunction>& launched,
                                                    const std::string& configuration) {
  bool has_outlasted = false;
  for (CUfunction kernel : launched) {
    const int preference = preference_of(kernel);
    if (preference == 0) continue;
    const auto [earlier, of_whom] = std::exchange(seen_[kernel], {preference, configuration});
    has_outlasted = has_outlasted || (earlier == preference && of_whom != configuration);
  }
  return has_outlasted;
}

}  // namespace warpsweep
