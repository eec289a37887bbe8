// Counts 16-bit samples into as many bins as shared memory can hold.
#include <stdint.h>

// Every sample is an atomic addition in global memory.
__global__ void count_global(const uint16_t* samples, unsigned* counts, size_t size) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) atomicAdd(&counts[samples[i]], 1);
}

// Each block counts into its own bins in shared memory, and adds them to the result once.
__global__ void count_shared(const uint16_t* samples, unsigned* counts, size_t size, unsigned bins) {
  extern __shared__ unsigned own[];
  for (unsigned bin = threadIdx.x; bin < bins; bin += blockDim.x) own[bin] = 0;
  __syncthreads();
  const size_t stride = size_t{gridDim.x} * blockDim.x;
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < size; i += stride)
    atomicAdd(&own[samples[i]], 1);
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < bins; bin += blockDim.x) {
    if (own[bin] != 0) atomicAdd(&counts[bin], own[bin]);
  }
}
