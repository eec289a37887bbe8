// A softmax over each row of a matrix. The threads of a row keep it in registers, so each value is read once
// and written once. A block takes several short rows, since a GPU starts only so many blocks in a
// microsecond.
#include <cuda_bf16.h>

#include <cuda/std/limits>

// The most that one instruction loads or stores.
template <class T>
struct alignas(16) Pack {
  static constexpr int size = 16 / sizeof(T);
  T values[size];
};

// Every thread of the row gets the result. Each use has its own shared memory, so one barrier is enough.
template <int threads, int height, class Combine>
__device__ float reduce_row(float value, Combine combine) {
  for (int lanes = 16; lanes > 0; lanes /= 2) value = combine(value, __shfl_xor_sync(~0U, value, lanes));
  if constexpr (threads > 32) {
    __shared__ float of_rows[height][threads / 32];
    float* of_warps = of_rows[threadIdx.y];
    if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
    __syncthreads();
    value = of_warps[0];
    for (int warp = 1; warp < threads / 32; ++warp) value = combine(value, of_warps[warp]);
  }
  return value;
}

template <class T, int columns, int threads, int height>
__global__ void __launch_bounds__(threads* height)
    softmax(const T* __restrict__ x, T* __restrict__ y, unsigned rows) {
  constexpr int size = Pack<T>::size, packs = columns / size, turns = (packs + threads - 1) / threads;
  static_assert(columns % size == 0, "each row must start at a multiple of 16 bytes");
  const unsigned own_row = blockIdx.x * height + threadIdx.y;
  const size_t first = static_cast<size_t>(own_row) * packs + threadIdx.x;
  const auto has_pack = [&](int turn) { return own_row < rows && turn * threads + threadIdx.x < packs; };
  constexpr float nothing = -cuda::std::numeric_limits<float>::infinity();

  float row[turns][size];
  float largest = nothing;
  for (int turn = 0; turn < turns; ++turn) {
    Pack<T> pack{};
    if (has_pack(turn))
      pack = reinterpret_cast<const Pack<T>*>(x)[first + static_cast<size_t>(turn) * threads];
    for (int i = 0; i < size; ++i) {
      row[turn][i] = has_pack(turn) ? static_cast<float>(pack.values[i]) : nothing;
      largest = fmaxf(largest, row[turn][i]);
    }
  }
  largest = reduce_row<threads, height>(largest, [](float a, float b) { return fmaxf(a, b); });

  float sum = 0;
  for (auto& values : row) {
    for (float& value : values) sum += value = __expf(value - largest);
  }
  const float scale = 1 / reduce_row<threads, height>(sum, [](float a, float b) { return a + b; });

  for (int turn = 0; turn < turns; ++turn) {
    Pack<T> pack;
    for (int i = 0; i < size; ++i) pack.values[i] = static_cast<T>(row[turn][i] * scale);
    if (has_pack(turn)) reinterpret_cast<Pack<T>*>(y)[first + static_cast<size_t>(turn) * threads] = pack;
  }
}
