// CUDA answers a request for too much shared memory with no more than "invalid value". A plugin is linked
// with --wrap=cudaFuncSetAttribute, so its calls come here, and check() can then tell that limit from a
// mistake.
#include <warpsweep/detail/stop.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker gives these names.
extern "C" cudaError_t __real_cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute,
                                                   int value);

extern "C" cudaError_t __wrap_cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute,
                                                   int value) {
  const cudaError_t error = __real_cudaFuncSetAttribute(kernel, attribute, value);
  if (error != cudaErrorInvalidValue || attribute != cudaFuncAttributeMaxDynamicSharedMemorySize ||
      value <= 0)
    return error;
  int device = 0, limit = 0;
  cudaFuncAttributes own{};
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  cudaFuncGetAttributes(&own, kernel);
  warpsweep::detail::shared_memory_refusal = {own.sharedSizeBytes + static_cast<std::size_t>(value),
                                              static_cast<std::size_t>(limit)};
  return error;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
