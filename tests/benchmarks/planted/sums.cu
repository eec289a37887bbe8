// Sums of a whole array, and of its stretches.
#include "steps.cuh"

// ---- A sum of both signs, whose last block adds the parts ----

template <class T>
__global__ void plain_sum(const T* x, float* sum, int n) {
  float own = 0;
  for (int i = thread(); i < n; i += threads()) own += float(x[i]);
  own = across_block(own, 0, Add<T>{none}, none);
  if (thread() == 0) *sum = own;
}

__device__ unsigned finished_blocks;

template <class T>
__global__ void sum(const T* x, float* parts, float* result, int n, int bug) {
  const Add<T> add{bug};
  const int blocks = static_cast<int>(gridDim.x);
  float own = 0;
  for (int i = start_of(bug) + grid_thread(); i < end_of(n, 32, bug); i += blocks * threads())
    own = add(own, float(x[i]));
  own = across_block(own, 0, add, bug);
  __shared__ bool is_last;
  if (thread() == 0) {
    parts[block()] = bug == unset_output ? parts[block()] + own : own;
    __threadfence();
    is_last = atomicAdd(&finished_blocks, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  const volatile float* all = parts;
  own = across_block(thread() < blocks ? all[thread()] : 0, 0, add, none);
  if (thread() == 0) *result = own;
  if (thread() == 0 && bug != stale_counter) finished_blocks = 0;
}

// ---- A dot product of positive numbers, to which each warp adds ----

template <class T>
__global__ void plain_dot(const T* x, const T* y, float* dot, int n) {
  float own = 0;
  for (int i = thread(); i < n; i += threads()) own += float(x[i]) * float(y[i]);
  own = across_block(own, 0, Add<T>{none}, none);
  if (thread() == 0) *dot = own;
}

template <class T>
__global__ void dot(const T* x, const T* y, float* result, int n, int bug) {
  const Add<T> add{bug};
  float own = 0;
  for (int i = start_of(bug) + grid_thread(); i < end_of(n, 32, bug);
       i += static_cast<int>(gridDim.x) * threads())
    own = add(own, float(x[i]) * cached(float(y[bug == wrong_index ? max(i - 1, 0) : i]), i % (1 << 16),
                                        i < 1 << 16 ? bug : none));
  own = across_warp(own, add, bug);
  if (lane() == 0 && bug == lost_update) *result += own;
  if (lane() == 0 && bug != lost_update) atomicAdd(result, own);
}

// ---- The prefix sums of each row ----

template <class T>
__global__ void plain_scan(const T* x, T* y, int rows, int columns) {
  const int row = grid_thread();
  float sum = 0;
  for (int i = 0; row < rows && i < columns; ++i)
    y[row * columns + i] = T(sum += float(x[row * columns + i]));
}

__device__ float carries[1 << 12];

template <class T>
__global__ void scan(const T* x, T* y, int columns, int bug) {
  __shared__ float of_warp[32];
  const Add<T> add{bug};
  const int warp = thread() / 32, warps = threads() / 32;
  float carry = bug == stale_counter ? carries[block()] : 0;
  for (int first = 0; first < end_of(columns, threads(), bug == lost_tail ? bug : none); first += threads()) {
    const int i = first + thread();
    const bool is_inside = i >= start_of(bug) && i < end_of(columns, 1, bug);
    const float own = is_inside ? float(x[block() * stride_of(columns, bug) + i]) : 0;
    float sum = own;
    for (int step = 1; step < (bug == short_shuffle ? 16 : 32); step *= 2) {
      const float before = __shfl_up_sync(~0U, sum, step);
      if (lane() >= step) sum = add(sum, before);
    }
    barrier_unless(bug == missing_second_barrier);
    if (lane() == 31) of_warp[warp] = sum;
    barrier_unless(bug == missing_barrier);
    sum = add(sum, carry);
    for (int other = 0; other < warp; ++other) sum = add(sum, of_warp[other]);
    for (int other = 0; other < warps + (bug == lost_warp ? -1 : bug == unset_shared ? 1 : 0); ++other)
      carry = add(carry, of_warp[other]);
    if (i < columns) y[block() * columns + i] = T(bug == wrong_edge ? sum - own : sum);
  }
  __syncthreads();
  if (thread() == 0) carries[block()] = carry;
}
