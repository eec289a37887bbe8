#include "worker/gpu/context_state.hpp"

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

}  // namespace warpsweep
