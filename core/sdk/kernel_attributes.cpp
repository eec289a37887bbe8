// A plugin is linked with --wrap for these two functions, so its calls of them come here.
#include <warpsweep/abi.h>

#include <algorithm>
#include <mutex>
#include <warpsweep/detail/preferences.hpp>
#include <warpsweep/detail/stop.hpp>

namespace warpsweep::detail {
namespace {

void note_preference(const void* kernel, std::int32_t kind) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (std::ranges::count(untaken_preferences, std::pair(kernel, kind)) == 0)
    untaken_preferences.emplace_back(kernel, kind);
}

// CUDA answers a request for too much shared memory with no more than "invalid value". With this note,
// check() can tell that limit from a mistake.
void note_refusal(const void* kernel, std::size_t dynamic_bytes) {
  int device = 0, limit = 0;
  cudaFuncAttributes own{};
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  cudaFuncGetAttributes(&own, kernel);
  shared_memory_refusal = {own.sharedSizeBytes + dynamic_bytes, static_cast<std::size_t>(limit)};
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker gives these names.
extern "C" {

cudaError_t __real_cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value);
cudaError_t __real_cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache preference);

cudaError_t __wrap_cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  const cudaError_t error = __real_cudaFuncSetAttribute(kernel, attribute, value);
  if (error == cudaSuccess && attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
    note_preference(kernel, WARPSWEEP_CARVEOUT);
  if (error == cudaErrorInvalidValue && attribute == cudaFuncAttributeMaxDynamicSharedMemorySize && value > 0)
    note_refusal(kernel, static_cast<std::size_t>(value));
  return error;
}

cudaError_t __wrap_cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache preference) {
  const cudaError_t error = __real_cudaFuncSetCacheConfig(kernel, preference);
  if (error == cudaSuccess) note_preference(kernel, WARPSWEEP_CACHE_CONFIG);
  return error;
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace warpsweep::detail
