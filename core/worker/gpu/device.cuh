// What the harness's own kernels share.
#pragma once

#include "worker/gpu/cuda.hpp"
#include "worker/gpu/memory.hpp"

namespace warpsweep {

constexpr unsigned block_threads = 256;
constexpr unsigned loads_in_flight = 4;

__device__ inline std::size_t thread_index() { return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

__device__ inline std::uint64_t nanoseconds() {
  std::uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

template <class... Parameters, class... Arguments>
void queue(void (*kernel)(Parameters...), dim3 blocks, unsigned threads, cudaStream_t stream,
           Arguments... arguments) {
  kernel<<<blocks, threads, 0, stream>>>(arguments...);
  CUDA_CHECK(cudaGetLastError());
}

inline uint4* vectors_of(Region region) { return region.as<uint4>().data(); }

inline unsigned blocks_for(Region region, unsigned vectors_a_thread = 1) {
  return static_cast<unsigned>(region.bytes / sizeof(uint4) / block_threads / vectors_a_thread);
}

__device__ inline std::size_t first_of_own_part() {
  return std::size_t{blockIdx.x} * block_threads * loads_in_flight + threadIdx.x;
}

// The store is there so that the loads are not dropped. The harness's buffers never hold its trigger.
__device__ inline void read_own_part(uint4* data) {
  const std::size_t first = first_of_own_part();
  unsigned mixed = 0;
#pragma unroll
  for (std::size_t i = 0; i < loads_in_flight; ++i) {
    const uint4 words = data[first + i * block_threads];
    mixed |= words.x & words.y & words.z & words.w;
  }
  if (mixed == ~0U) data[first].x = 0;
}

}  // namespace warpsweep
