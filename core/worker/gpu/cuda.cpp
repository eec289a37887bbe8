#include "worker/gpu/cuda.hpp"

#include "worker/gpu/driver.hpp"

namespace warpsweep {

std::string cuda_version(int number) { return fmt::format("CUDA {}.{}", number / 1000, number % 1000 / 10); }

// An MPS server takes no new client while it recovers from another's fault, and a GPU in exclusive mode stays
// busy for a moment after its last process has gone.
bool may_pass(cudaError_t error) {
  return error == cudaErrorMpsServerNotReady || error == cudaErrorMpsRpcFailure ||
         error == cudaErrorDevicesUnavailable;
}

void check_cuda(cudaError_t error, const char* call, const char* file, int line) {
  if (error == cudaSuccess) return;
  cudaGetLastError();
  std::string cause = describe(error);
  if (error == cudaErrorNoKernelImageForDevice)
    cause += " (warpsweep has no code for this GPU: build it with the GPU in CMAKE_CUDA_ARCHITECTURES)";
  if (error == cudaErrorUnsupportedPtxVersion || error == cudaErrorInsufficientDriver)
    cause += fmt::format(
        " (warpsweep was built with {}: build it with a toolkit that is no newer than the driver)",
        cuda_version(CUDART_VERSION));
  throw CudaError(call, file, line, cause, may_pass(error));
}

}  // namespace warpsweep
