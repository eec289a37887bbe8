#include "worker/gpu/ceiling_kernels.hpp"
#include "worker/gpu/device.cuh"

namespace warpsweep {
namespace {

__global__ void read_all(uint4* data) { read_own_part(data); }

// Varied words, as real data has: memory that holds only zeros can be faster.
__global__ void write_all(uint4* data) {
  const unsigned word = static_cast<unsigned>(thread_index()) * 0x9E3779B1U;
  data[thread_index()] = {word, ~word, word * 3, word * 5};
}

__global__ void copy_all(const uint4* from, uint4* to) { to[thread_index()] = from[thread_index()]; }

__global__ void fold_all(const uint4* from, uint4* to) {
  const uint4 one = from[thread_index()];
  const uint4 other = from[thread_index() + std::size_t{gridDim.x} * block_threads];
  to[thread_index()] = {one.x ^ other.x, one.y ^ other.y, one.z ^ other.z, one.w ^ other.w};
}

constexpr int independent_sums = 8, steps_a_round = 32;

__device__ double kept_sum;

// The independent sums hide the pipeline's latency, and the unrolled steps the loop's own instructions. No
// sum becomes negative, so the store only keeps them from being dropped.
template <class Real>
__global__ void multiply_add(Real factor, Real term, int rounds) {
  Real sums[independent_sums];
#pragma unroll
  for (int i = 0; i < independent_sums; ++i) sums[i] = static_cast<Real>(threadIdx.x) + static_cast<Real>(i);
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int step = 0; step < steps_a_round; ++step) {
#pragma unroll
      for (Real& sum : sums) sum = sum * factor + term;
    }
  }
  Real total = 0;
#pragma unroll
  for (const Real sum : sums) total += sum;
  if (total < 0) kept_sum = total;
}

}  // namespace

void queue_read(Region region, cudaStream_t stream) {
  queue(read_all, blocks_for(region, loads_in_flight), block_threads, stream, vectors_of(region));
}

void queue_write(Region region, cudaStream_t stream) {
  queue(write_all, blocks_for(region), block_threads, stream, vectors_of(region));
}

void queue_copy(Region from, Region to, cudaStream_t stream) {
  queue(copy_all, blocks_for(from), block_threads, stream, vectors_of(from), vectors_of(to));
}

void queue_fold(Region from, Region to, cudaStream_t stream) {
  queue(fold_all, blocks_for(to), block_threads, stream, vectors_of(from), vectors_of(to));
}

// At an H100's peak either is half a millisecond of work, which is too short for the power limit to lower the
// clock.
double queue_multiply_adds(Element element, unsigned multiprocessors, cudaStream_t stream) {
  const unsigned blocks = 8 * multiprocessors;
  const int rounds = element == Element::f64 ? 128 : 256;
  if (element == Element::f64)
    queue(multiply_add<double>, blocks, block_threads, stream, 0.999, 0.001, rounds);
  if (element != Element::f64)
    queue(multiply_add<float>, blocks, block_threads, stream, 0.999F, 0.001F, rounds);
  return 2.0 * blocks * block_threads * rounds * steps_a_round * independent_sums;
}

}  // namespace warpsweep
