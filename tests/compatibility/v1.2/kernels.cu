// Plain kernels for the declarations of sweep.yaml and shapes.yaml.
#include <cooperative_groups.h>
#include <cuda.h>

#ifndef GAIN
#define GAIN 2
#endif

__device__ int kept_count;

struct Job {
  const float* x;
  uint2 range;
  float gain;
};

__device__ unsigned global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void scale(const float* x, float* y, unsigned n) {
  if (global_index() < n) y[global_index()] = GAIN * x[global_index()];
}

__global__ void scale_job(Job job, float* y) {
  for (unsigned i = job.range.x + global_index(); i < job.range.y; i += gridDim.x * blockDim.x)
    y[i] = job.gain * job.x[i];
}

__global__ void scale_together(const float* x, float* y, unsigned n) {
  cooperative_groups::this_grid().sync();
  for (unsigned i = global_index(); i < n; i += gridDim.x * blockDim.x) y[i] = 2 * x[i];
}

// The map only has to be encoded.
__global__ void scale_beside_map(const __grid_constant__ CUtensorMap, const float* x, float* y, unsigned n) {
  if (global_index() < n) y[global_index()] = x[global_index()] + x[global_index()] * 1.F;
}

template <bool BACKWARDS>
__global__ void keep_even(const int* x, int* kept, unsigned n) {
  if (global_index() >= n) return;
  const int value = x[BACKWARDS ? n - 1 - global_index() : global_index()];
  if (value % 2 == 0) kept[atomicAdd(&kept_count, 1)] = value;
}

template <int ITEMS>
__global__ void scale_items(const float* x, float* y) {
  for (int item = 0; item < ITEMS; ++item)
    y[global_index() * ITEMS + item] = 2 * x[global_index() * ITEMS + item];
}
