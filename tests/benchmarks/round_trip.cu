#include <algorithm>
#include <chrono>
#include <vector>

#include "benchmarks/round_trip.hpp"
#include "measure/cuda.hpp"

namespace warpsweep::test {
namespace {

__global__ void add(const float* a, const float* b, float* c, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) c[i] = a[i] + b[i];
}

}  // namespace

double pinned_round_trip_us(std::size_t elements) {
  const std::size_t bytes = elements * sizeof(float);
  float* host = nullptr;
  float* device = nullptr;
  CUDA_CHECK(cudaMallocHost(&host, 3 * bytes));
  CUDA_CHECK(cudaMalloc(&device, 3 * bytes));
  std::fill_n(host, 3 * elements, 0.37F);

  std::vector<double> times(std::max<std::size_t>(11, (std::size_t{1} << 29) / elements));  // About 150 ms.
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    CUDA_CHECK(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpyAsync(device + elements, host + elements, bytes, cudaMemcpyHostToDevice));
    add<<<static_cast<unsigned>((elements + 127) / 128), 128>>>(device, device + elements,
                                                                device + 2 * elements, elements);
    CUDA_CHECK(cudaMemcpyAsync(host + 2 * elements, device + 2 * elements, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaDeviceSynchronize());
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  CUDA_CHECK(cudaDeviceReset());  // Frees both, and leaves the GPU to the runs that follow.
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace warpsweep::test
