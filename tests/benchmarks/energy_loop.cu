#include <algorithm>
#include <chrono>

#include "benchmarks/energy_loop.hpp"
#include "fixtures/churn.cuh"
#include "worker/gpu/cuda.hpp"

namespace warpsweep::test {

double millijoules_in_long_loop(int rounds, const std::function<double()>& read_millijoules) {
  unsigned* out = nullptr;
  CUDA_CHECK(cudaMalloc(&out, sizeof(unsigned) * churn_blocks * churn_threads));
  const int batch = std::max(1, 1'000'000 / rounds);
  const auto launch_for = [&](std::chrono::seconds time) {
    double launches = 0;
    for (const auto end = std::chrono::steady_clock::now() + time; std::chrono::steady_clock::now() < end;
         launches += batch) {
      for (int i = 0; i < batch; ++i) churn_words<<<churn_blocks, churn_threads>>>(out, rounds);
      CUDA_CHECK(cudaDeviceSynchronize());
    }
    return launches;
  };
  launch_for(std::chrono::seconds(1));
  const double before = read_millijoules(), launches = launch_for(std::chrono::seconds(10));
  const double millijoules = read_millijoules() - before;
  CUDA_CHECK(cudaDeviceReset());  // Leaves the GPU to the runs that follow.
  return millijoules / launches;
}

}  // namespace warpsweep::test
