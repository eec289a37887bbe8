#include "worker/gpu/compare_kernels.hpp"
#include "worker/gpu/device.cuh"
#include "worker/gpu/elements.hpp"

namespace warpsweep {
namespace {

__device__ Difference difference_found;

__device__ unsigned long long* as_atomic(void* word) { return static_cast<unsigned long long*>(word); }

// Compares 16 bytes at a time, and looks at single elements only where those differ. Each column of the grid
// takes one copy of the output. So the blocks that need the same expected values run together, and L2 serves
// all but the first.
template <class T>
__global__ void compare_all(const T* actual, std::size_t copy_stride, const T* expected, std::size_t count,
                            Limits allowed, Findings findings) {
  actual += blockIdx.x * copy_stride;
  constexpr std::size_t width = sizeof(uint4) / sizeof(T);
  const std::size_t stride = std::size_t{gridDim.y} * blockDim.x * width;
  const std::size_t thread = std::size_t{blockIdx.y} * blockDim.x + threadIdx.x;
  Difference found;
  for (std::size_t first = thread * width; first < count; first += stride) {
    if (first + width <= count) {
      const uint4 have = *reinterpret_cast<const uint4*>(actual + first);
      const uint4 want = *reinterpret_cast<const uint4*>(expected + first);
      if (((have.x ^ want.x) | (have.y ^ want.y) | (have.z ^ want.z) | (have.w ^ want.w)) == 0) continue;
    }
    for (std::size_t i = first; i < first + width && i < count; ++i) {
      compare_element(actual[i], expected[i], i, allowed, found);
    }
  }
  if (found.count != 0) {
    atomicAdd(as_atomic(&findings.total->count), found.count);
    if (atomicMin(as_atomic(&findings.total->first), found.first) == UINT64_MAX && findings.failed != nullptr)
      *findings.failed = 1;
  }
  // Doubles that are not negative have the order of their bits. The plain read spares most threads the
  // atomic.
  if (found.max_error > findings.total->max_error) {
    atomicMax(as_atomic(&findings.total->max_error),
              static_cast<std::uint64_t>(__double_as_longlong(found.max_error)));
  }
}

__global__ void search_for_other_bytes(const std::byte* data, std::size_t count, std::byte value,
                                       Findings findings) {
  bool found = false;
  for (std::size_t i = thread_index(); i < count; i += std::size_t{gridDim.x} * blockDim.x)
    found |= data[i] != value;
  if (__syncthreads_or(found ? 1 : 0) != 0 && threadIdx.x == 0) *findings.failed = 1;
}

unsigned checking_blocks(Region region) { return std::min(blocks_for(region) + 1, 2048U); }

}  // namespace

void queue_compare(Region actual, Region expected, Element element, const Allowance& allowed,
                   Findings findings, cudaStream_t stream, Repeats repeats) {
  with_type(element, [&]<class T>(T) {
    queue(compare_all<T>, dim3(repeats.count, checking_blocks(actual)), block_threads, stream,
          reinterpret_cast<const T*>(actual.data), repeats.stride / sizeof(T),
          reinterpret_cast<const T*>(expected.data), actual.bytes / sizeof(T), Limits(allowed), findings);
  });
}

void queue_search_for_other_bytes(Region region, std::byte value, Findings findings, cudaStream_t stream) {
  queue(search_for_other_bytes, checking_blocks(region), block_threads, stream, region.data, region.bytes,
        value, findings);
}

Difference compare_on_device(Region actual, Region expected, Element element, const Allowance& allowed) {
  void* total = nullptr;
  CUDA_CHECK(cudaGetSymbolAddress(&total, difference_found));
  Difference found;
  CUDA_CHECK(cudaMemcpyAsync(total, &found, sizeof(found), cudaMemcpyHostToDevice, worker_stream()));
  queue_compare(actual, expected, element, allowed, {static_cast<Difference*>(total), nullptr},
                worker_stream());
  CUDA_CHECK(cudaMemcpyAsync(&found, total, sizeof(found), cudaMemcpyDeviceToHost, worker_stream()));
  CUDA_CHECK(cudaStreamSynchronize(worker_stream()));
  return found;
}

}  // namespace warpsweep
