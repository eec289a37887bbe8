#include "worker/gpu/context_state.hpp"

#include <utility>

#include "worker/gpu/gpu.hpp"

namespace warpsweep {
namespace {

// Zero for a limit that this GPU does not have.
std::size_t limit_of(cudaLimit limit) {
  std::size_t value = 0;
  if (cudaDeviceGetLimit(&value, limit) != cudaSuccess) cudaGetLastError();
  return value;
}

bool has_access_window(cudaStream_t stream) {
  cudaStreamAttrValue value{};
  return cudaStreamGetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value) == cudaSuccess &&
         value.accessPolicyWindow.num_bytes != 0;
}

std::vector<std::size_t> current_settings() {
  cudaFuncCache cache{};
  CUDA_CHECK(cudaDeviceGetCacheConfig(&cache));
  unsigned flags = 0;
  CUDA_CHECK(cudaGetDeviceFlags(&flags));
  std::vector<std::size_t> settings{cache,
                                    flags & ~unsigned{cudaDeviceLmemResizeToMax}};  // Graphs may set that.
  for (const cudaLimit limit :
       {cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize, cudaLimitDevRuntimePendingLaunchCount,
        cudaLimitMaxL2FetchGranularity, cudaLimitPersistingL2CacheSize})
    settings.push_back(limit_of(limit));
  return settings;
}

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

ContextState::ContextState() : settings_(current_settings()) {
  for (const cudaLimit limit :
       {cudaLimitStackSize, cudaLimitMaxL2FetchGranularity, cudaLimitPersistingL2CacheSize})
    restored_limits_[limit] = limit_of(limit);
}

// After seven resets of the persisting lines, every kernel of the process took 0.2 to 0.35 us longer on an
// H200. So only a point that may have left some gets a reset, and the next point then gets a new worker.
bool ContextState::reset() {
  bool may_have_persisted =
      limit_of(cudaLimitPersistingL2CacheSize) != restored_limits_[cudaLimitPersistingL2CacheSize];
  for (cudaStream_t stream : {worker_stream(), cudaStreamLegacy, cudaStreamPerThread}) {
    may_have_persisted = may_have_persisted || has_access_window(stream);
    cudaStreamCopyAttributes(stream, untouched_.get());
  }
  if (may_have_persisted) cudaCtxResetPersistingL2Cache();
  cudaGetLastError();  // A GPU that lacks these has nothing to reset.
  is_as_found_ = is_as_found_ && !may_have_persisted && current_settings() == settings_;
  // The driver raises the stack limit by itself for a kernel that needs it, so a changed stack limit needs no
  // new worker. The two L2 limits are restored because they would change the ceilings that are measured next.
  for (const auto& [limit, value] : restored_limits_) {
    if (limit_of(limit) != value) CUDA_CHECK(cudaDeviceSetLimit(limit, value));
  }
  return is_as_found_;
}

bool ContextState::may_have_inherited(const std::set<CUfunction>& kernels, const std::string& configuration) {
  bool inherited = false;
  for (CUfunction kernel : kernels) {
    const int preference = preference_of(kernel);
    if (preference == 0) continue;
    const auto [earlier, of_whom] = std::exchange(preferences_[kernel], {preference, configuration});
    inherited = inherited || (earlier == preference && of_whom != configuration);
  }
  return inherited;
}

}  // namespace warpsweep
