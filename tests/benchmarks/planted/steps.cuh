// The steps that the planted kernels share, with the bugs that each can have.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "bugs.hpp"

using namespace planted;  // NOLINT(google-build-using-namespace): a declaration names the kernels.

__device__ inline int lane() { return static_cast<int>(threadIdx.x % 32); }
__device__ inline int thread() { return static_cast<int>(threadIdx.x); }
__device__ inline int block() { return static_cast<int>(blockIdx.x); }
__device__ inline int threads() { return static_cast<int>(blockDim.x); }
__device__ inline int grid_thread() { return block() * threads() + thread(); }

__device__ inline int start_of(int bug) { return bug == lost_first ? 1 : 0; }

// Where a loop over `count` items ends, if it takes `step` of them at a time.
__device__ inline int end_of(int count, int step, int bug) {
  if (bug == lost_tail) return count / step * step;
  return count + (bug == one_short ? -1 : bug == one_too_far ? 1 : 0);
}

__device__ inline int stride_of(int count, int bug) { return bug == wrong_stride ? count / 4 * 4 : count; }

__device__ inline void barrier_unless(bool is_missing) {
  if (!is_missing) __syncthreads();
}

// Sums are kept in float. The narrower type is half for floats, and bfloat16 for itself.
template <class T>
struct Add {
  int bug;

  __device__ float operator()(float sum, float term) const {
    if (bug != narrow_sum) return sum + term;
    return sizeof(T) == sizeof(float) ? float(__half(sum + term)) : float(__nv_bfloat16(sum + term));
  }
};

struct Larger {
  __device__ float operator()(float one, float other) const { return fmaxf(one, other); }
};

template <class Join>
__device__ float across_warp(float value, Join join, int bug) {
  for (int step = bug == short_shuffle ? 8 : 16; step > 0; step /= 2)
    value = join(value, __shfl_xor_sync(~0U, value, step));
  return value;
}

template <class Join>
__device__ float across_block(float value, float neutral, Join join, int bug) {
  __shared__ float of_warp[32];
  value = across_warp(value, join, bug);
  barrier_unless(bug == missing_second_barrier);
  if (lane() == 0) of_warp[thread() / 32] = value;
  barrier_unless(bug == missing_barrier);
  const int warps = bug == unset_shared ? 32 : threads() / 32 - (bug == lost_warp ? 1 : 0);
  return across_warp(lane() < warps ? of_warp[lane()] : neutral, join, none);
}

__device__ inline float lowest_unless(int bug) { return bug == zero_maximum ? 0 : -3e38F; }

// With the bug, an element's value is that of the first launch. `place` is the element's.
__device__ float kept_values[1 << 16];
__device__ bool is_kept[1 << 16];

__device__ inline float cached(float value, int place, int bug) {
  if (bug != cached_value) return value;
  const volatile bool* known = is_kept;
  if (known[place]) return static_cast<const volatile float*>(kept_values)[place];
  kept_values[place] = value;
  __threadfence();
  is_kept[place] = true;
  return value;
}
