#include "worker/gpu/cuda.hpp"

#include "worker/gpu/cuda_error.hpp"

namespace warpsweep {

std::string cuda_version(int number) { return fmt::format("CUDA {}.{}", number / 1000, number % 1000 / 10); }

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
  throw CudaError(call, file, line, cause);
}

}  // namespace warpsweep
