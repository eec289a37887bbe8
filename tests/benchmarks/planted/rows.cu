// The kernels of a language model that work on one row, or one element, at a time.
#include "steps.cuh"

constexpr float epsilon = 1e-5F;

// ---- Softmax ----

template <class T>
__global__ void plain_softmax(const T* x, T* y, int rows, int columns) {
  const int row = grid_thread();
  if (row >= rows) return;
  x += row * columns, y += row * columns;
  float top = lowest_unless(none), sum = 0;
  for (int i = 0; i < columns; ++i) top = fmaxf(top, float(x[i]));
  for (int i = 0; i < columns; ++i) sum += expf(float(x[i]) - top);
  for (int i = 0; i < columns; ++i) y[i] = T(expf(float(x[i]) - top) / sum);
}

template <class T>
__global__ void softmax(const T* x, T* y, int columns, int bug) {
  const Add<T> add{bug};
  x += block() * stride_of(columns, bug), y += block() * columns;
  float top = lowest_unless(bug), sum = 0;
  for (int i = thread(); i < columns; i += threads()) top = fmaxf(top, float(x[i]));
  top = bug == no_shift ? 0 : across_block(top, lowest_unless(none), Larger(), none);
  for (int i = start_of(bug) + thread(); i < end_of(columns, threads(), bug); i += threads())
    sum = add(sum, __expf(float(x[i]) - top));
  sum = cached(across_block(sum, 0, add, bug), block(), bug);
  for (int i = thread(); i < columns; i += threads()) {
    const float share = (bug == wrong_scale ? exp2f(float(x[i]) - top) : __expf(float(x[i]) - top)) / sum;
    y[i] = T(bug == flushed && share < 1e-6F ? 0 : share);
  }
}

// ---- Layer norm ----

template <class T>
__global__ void plain_layer_norm(const T* x, const T* weight, const T* bias, T* y, int rows, int columns) {
  const int row = grid_thread();
  if (row >= rows) return;
  x += row * columns, y += row * columns;
  float mean = 0, squares = 0;
  for (int i = 0; i < columns; ++i) mean += float(x[i]);
  mean /= float(columns);
  for (int i = 0; i < columns; ++i) squares += (float(x[i]) - mean) * (float(x[i]) - mean);
  const float deviation = sqrtf(squares / float(columns) + epsilon);
  for (int i = 0; i < columns; ++i)
    y[i] = T((float(x[i]) - mean) / deviation * float(weight[i]) + float(bias[i]));
}

// It takes the variance from the mean of the squares, in one pass.
template <class T>
__global__ void layer_norm(const T* x, const T* weight, const T* bias, T* y, int columns, int bug) {
  const Add<T> add{bug};
  x += block() * stride_of(columns, bug), y += block() * columns;
  float sum = 0, squares = 0;
  for (int i = start_of(bug) + thread(); i < end_of(columns, threads(), bug); i += threads()) {
    sum = add(sum, float(x[i]));
    squares = add(squares, float(x[i]) * float(x[i]));
  }
  const float mean = across_block(sum, 0, add, bug) / float(columns);
  float variance = across_block(squares, 0, add, bug) / float(columns) - mean * mean;
  if (bug == wrong_divisor) variance *= float(columns) / float(columns - 1);
  const float scale = rsqrtf(variance + (bug == lost_epsilon ? 0 : epsilon));
  if (bug == swapped) {
    const T* other = weight;
    weight = bias, bias = other;
  }
  for (int i = thread(); i < columns; i += threads())
    y[i] = T((float(x[i]) - (bug == lost_term ? 0 : mean)) * scale * cached(float(weight[i]), i, bug) +
             float(bias[i]));
}

// ---- RMS norm ----

template <class T>
__global__ void plain_rms_norm(const T* x, const T* weight, T* y, int rows, int columns) {
  const int row = grid_thread();
  if (row >= rows) return;
  x += row * columns, y += row * columns;
  float squares = 0;
  for (int i = 0; i < columns; ++i) squares += float(x[i]) * float(x[i]);
  for (int i = 0; i < columns; ++i)
    y[i] = T(float(x[i]) / sqrtf(squares / float(columns) + epsilon) * float(weight[i]));
}

// A warp has a row. It rounds the normalised value before it weighs it, as Llama does.
template <class T>
__global__ void rms_norm(const T* x, const T* weight, T* y, int rows, int columns, int bug) {
  const int row = grid_thread() / 32;
  if (row >= (bug == lost_tail ? rows / 8 * 8 : rows)) return;
  x += row * stride_of(columns, bug), y += row * columns;
  float squares = 0;
  for (int i = start_of(bug) + lane(); i < end_of(columns, 1, bug); i += 32) {
    const float square = float(x[i]) * float(x[i]);
    squares += bug == overflow ? float(__half(square * 16)) / 16 : square;
  }
  const int count = bug == wrong_divisor ? (columns + 127) / 128 * 128 : columns;
  const float mean = across_warp(squares, Add<T>{none}, bug) / float(count) + epsilon;
  const float scale = cached(bug == wrong_scale ? 1 / mean : rsqrtf(mean), row, bug);
  for (int i = lane(); i < columns; i += 32)
    y[i] = T(float(T(float(x[i]) * scale)) * float(weight[bug == wrong_index ? lane() : i]));
}

// ---- The largest value of each row ----

template <class T>
__global__ void plain_row_max(const T* x, T* y, int rows, int columns) {
  const int row = grid_thread();
  float top = lowest_unless(none);
  for (int i = 0; row < rows && i < columns; ++i) top = fmaxf(top, float(x[row * columns + i]));
  if (row < rows) y[row] = T(top);
}

template <class T>
__global__ void row_max(const T* x, T* y, int columns, int bug) {
  float top = lowest_unless(bug);
  for (int i = start_of(bug) + thread(); i < end_of(columns, threads(), bug); i += threads())
    top = fmaxf(top, float(x[block() * stride_of(columns, bug) + i]));
  top = across_block(top, lowest_unless(none), Larger(), bug);
  if (thread() == 0) y[block()] = T(bug == unset_output ? fmaxf(top, float(y[block()])) : top);
}

// ---- A bias, and then GELU ----

__device__ inline float gelu_argument(float x) { return 0.7978845608F * (x + 0.044715F * x * x * x); }

template <class T>
__global__ void plain_gelu(const T* x, const T* bias, T* y, int n, int columns) {
  const int i = grid_thread();
  if (i >= n) return;
  const float sum = float(x[i]) + float(bias[i % columns]);
  y[i] = T(0.5F * sum * (1 + tanhf(gelu_argument(sum))));
}

// Blocks take stretches from a counter. The sum is rounded, as it would be between two kernels.
__device__ unsigned next_stretch, idle_blocks;

template <class T>
__global__ void gelu(const T* x, const T* bias, T* y, int n, int columns, int bug) {
  __shared__ int first;
  for (;;) {
    __syncthreads();
    if (thread() == 0) first = static_cast<int>(atomicAdd(&next_stretch, 1)) * threads();
    __syncthreads();
    if (first >= n) break;
    const int i = first + thread();
    if (i < start_of(bug) || i >= end_of(n, 4, bug)) continue;
    const int column = i % stride_of(columns, bug);
    const float sum =
        float(T(float(x[i]) + (bug == lost_term ? 0 : cached(float(bias[column]), column, bug))));
    const float twice = 2 * (bug == wrong_scale ? 0.7978845608F * sum : gelu_argument(sum));
    y[i] = T(bug == overflow ? sum * __expf(twice) / (1 + __expf(twice)) : sum / (1 + expf(-twice)));
  }
  if (thread() == 0 && atomicAdd(&idle_blocks, 1) == gridDim.x - 1 && bug != stale_counter)
    next_stretch = idle_blocks = 0;
}
