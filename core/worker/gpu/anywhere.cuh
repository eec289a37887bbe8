// Loops that run where their data is: on the GPU for device memory, and on all cores otherwise. Each is
// written once, as a function object that takes an index.
#pragma once

#include "system/parallel.hpp"
#include "worker/gpu/cuda.hpp"
#include "worker/gpu/elements.hpp"

namespace warpsweep {

// A region's elements, read and written as doubles. Choosing the type at run time costs these loops little,
// and spares compiling each of them for every type.
struct Elements {
  void* data;
  Element element;
  std::size_t count;

  Elements(Region region, Element type)
      : data(region.data), element(type), count(region.bytes / size_of(type)) {}

  __host__ __device__ double operator[](std::size_t i) const {
    return with_type(element, [&](auto type) { return widen(static_cast<const decltype(type)*>(data)[i]); });
  }
  __host__ __device__ void set(std::size_t i, double value) const {
    with_type(element,
              [&](auto type) { static_cast<decltype(type)*>(data)[i] = static_cast<decltype(type)>(value); });
  }
};

__host__ __device__ inline bool is_finite(double value) { return fabs(value) <= DBL_MAX; }
// Unlike fmin and fmax, which the host's compiler calls in its library, these are one instruction each.
__host__ __device__ inline double smaller(double one, double other) { return one < other ? one : other; }
__host__ __device__ inline double larger(double one, double other) { return one > other ? one : other; }

template <class Body>
__global__ void run_for_each(std::size_t count, Body body) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) body(i);
}

// On the GPU, the loop is only queued on the worker's stream. A core takes `grain` indices at a time.
template <class Body>
void for_each_index(Place place, std::size_t count, const Body& body, std::size_t grain = 1 << 14) {
  constexpr std::size_t threads = 128, most_blocks = 1 << 15;
  if (place != Place::device) {
    parallel_ranges(count, grain, [&](std::size_t begin, std::size_t end) {
      const Body own = body;  // Its members can then stay in registers.
      for (std::size_t i = begin; i < end; ++i) own(i);
    });
  } else if (count != 0) {
    const auto blocks = static_cast<unsigned>(std::min((count + threads - 1) / threads, most_blocks));
    run_for_each<<<blocks, threads, 0, worker_stream()>>>(count, body);
    CUDA_CHECK(cudaGetLastError());
  }
}

}  // namespace warpsweep
