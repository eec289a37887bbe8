#include "worker/gpu/audit_kernels.hpp"
#include "worker/gpu/device.cuh"

namespace warpsweep {
namespace {

__device__ void spin_for(std::uint64_t duration_ns) {
  for (const std::uint64_t end = nanoseconds() + duration_ns; nanoseconds() < end;) {
  }
}

// A block stays for a while, so that the next one goes to another multiprocessor.
__global__ void fill_shared_memory(unsigned word, unsigned words) {
  constexpr std::uint64_t stay_ns = 10'000;
  extern __shared__ volatile unsigned shared[];
  for (unsigned i = threadIdx.x; i < words; i += blockDim.x) shared[i] = word;
  spin_for(stay_ns);
}

// A multiprocessor has four schedulers, which take a block's warps in turn. The warps that stay here keep one
// of them busy, so another kernel's warps fall behind there.
constexpr unsigned schedulers = 4, jostling_threads = 512;
constexpr int independent_sums = 8, steps_a_round = 32;

__device__ float kept_sum;  // It keeps the sums from being dropped.

__global__ void jostle(unsigned turn, std::uint64_t duration_ns) {
  if ((threadIdx.x / 32 + blockIdx.x + turn) % schedulers != 0) return;
  float sums[independent_sums];
#pragma unroll
  for (int i = 0; i < independent_sums; ++i)
    sums[i] = static_cast<float>(threadIdx.x) + static_cast<float>(i);
  for (const std::uint64_t end = nanoseconds() + duration_ns; nanoseconds() < end;) {
#pragma unroll
    for (int step = 0; step < steps_a_round; ++step) {
#pragma unroll
      for (float& sum : sums) sum = sum * 0.999F + 0.001F;
    }
  }
  for (const float sum : sums) {
    if (sum < 0) kept_sum = sum;
  }
}

__global__ void stand_by(std::uint64_t duration_ns) { spin_for(duration_ns); }

}  // namespace

void queue_shared_memory_fill(std::byte value, unsigned multiprocessors, int block_bytes,
                              cudaStream_t stream) {
  CUDA_CHECK(
      cudaFuncSetAttribute(fill_shared_memory, cudaFuncAttributeMaxDynamicSharedMemorySize, block_bytes));
  fill_shared_memory<<<2 * multiprocessors, block_threads, block_bytes, stream>>>(
      0x01010101U * static_cast<unsigned>(value), static_cast<unsigned>(block_bytes) / sizeof(unsigned));
  CUDA_CHECK(cudaGetLastError());
}

// With the most shared memory carved out, any kernel fits beside the jostling one.
void queue_jostling(unsigned turn, unsigned multiprocessors, cudaStream_t stream, cudaStream_t beside) {
  constexpr std::uint64_t head_start_ns = 20'000, duration_ns = 300'000;
  for (const void* kernel : {reinterpret_cast<const void*>(jostle), reinterpret_cast<const void*>(stand_by)})
    CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                                    cudaSharedmemCarveoutMaxShared));
  follow(stream, beside, make_event(cudaEventDisableTiming));
  queue(jostle, multiprocessors, jostling_threads, beside, turn, duration_ns);
  queue(stand_by, 1, 1, stream, head_start_ns);
}

}  // namespace warpsweep
