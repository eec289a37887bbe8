#include "worker/gpu/device.cuh"
#include "worker/gpu/upkeep_kernels.hpp"

namespace warpsweep {
namespace {

// The golden ratio spreads the blocks that write evenly among those that read.
__global__ void churn(uint4* data, double written_share) {
  if ((blockIdx.x * 0x9E3779B1U) * 0x1p-32 >= written_share) return read_own_part(data);
#pragma unroll
  for (std::size_t i = 0; i < loads_in_flight; ++i) data[first_of_own_part() + i * block_threads] = {};
}

constexpr std::size_t line_bytes = 128;

__global__ void demote([[maybe_unused]] const std::byte* data, [[maybe_unused]] std::size_t lines) {
#if __CUDA_ARCH__ >= 800
  if (thread_index() >= lines) return;
  asm volatile("applypriority.global.L2::evict_normal [%0], 128;" ::"l"(data + thread_index() * line_bytes));
#endif
}

// Each row of the grid makes one copy. The source is read as a stream, so that L2 keeps the copy instead.
__global__ void spread(const std::byte* from, std::byte* to, std::size_t bytes, std::size_t stride) {
  to += blockIdx.y * stride;
  const std::size_t first = thread_index() * sizeof(uint4);
  if (first + sizeof(uint4) <= bytes) {
    *reinterpret_cast<uint4*>(to + first) = __ldcs(reinterpret_cast<const uint4*>(from + first));
  } else {
    for (std::size_t i = first; i < bytes; ++i) to[i] = from[i];
  }
}

__global__ void fill_with(std::byte* to, std::size_t bytes, std::size_t stride, std::byte value) {
  to += blockIdx.y * stride;
  const unsigned word = 0x01010101U * static_cast<unsigned>(value);
  const std::size_t first = thread_index() * sizeof(uint4);
  if (first + sizeof(uint4) <= bytes) {
    *reinterpret_cast<uint4*>(to + first) = {word, word, word, word};
  } else {
    for (std::size_t i = first; i < bytes; ++i) to[i] = value;
  }
}

}  // namespace

void queue_churn(Region region, double written_share, cudaStream_t stream) {
  queue(churn, blocks_for(region, loads_in_flight), block_threads, stream, vectors_of(region), written_share);
}

void queue_demotion(Region region, cudaStream_t stream) {
  const std::size_t lines = region.on_device() ? region.bytes / line_bytes : 0;
  queue(demote, static_cast<unsigned>(lines / block_threads + 1), block_threads, stream, region.data, lines);
}

void queue_spread(Region from, std::byte* to, Repeats repeats, cudaStream_t stream) {
  queue(spread, dim3(blocks_for(from) + 1, repeats.count), block_threads, stream, from.data, to, from.bytes,
        repeats.stride);
}

void queue_fill(Region region, std::byte value, cudaStream_t stream, Repeats repeats) {
  queue(fill_with, dim3(blocks_for(region) + 1, repeats.count), block_threads, stream, region.data,
        region.bytes, repeats.stride, value);
}

}  // namespace warpsweep
