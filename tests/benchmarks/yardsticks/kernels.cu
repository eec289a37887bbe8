// The kernels that the benchmarks of times measure, both through warpsweep and in graphs.cu.
#include <cstddef>

__global__ void add(const float* x, const float* y, float* z, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) z[i] = x[i] + y[i];
}

// It reads x, and writes only a word for each block.
__global__ void peak(const float* x, float* z, std::size_t n) {
  bool is_high = false;
#pragma unroll
  for (std::size_t step = 0; step < 8; ++step) {
    const std::size_t i = (std::size_t{blockIdx.x} * 8 + step) * blockDim.x + threadIdx.x;
    is_high |= i < n && x[i] > 2;
  }
  const int any = __syncthreads_or(is_high ? 1 : 0);
  if (threadIdx.x == 0) z[blockIdx.x] = static_cast<float>(any);
}

// As a variable it leaves the machine code alone, whose alignment can move the time by 2%. But it adds
// 0.2 us to each kernel of the module, so only the benchmarks of `diff` have it.
#ifdef EDITED
__constant__ int edited = EDITED;
#else
constexpr int edited = 0;
#endif

// The rest of a launch takes as long as some 450 steps. So the edit adds 1% to the time,
// and leaves the answer alone.
__global__ void chain(const float* x, float* z, int steps) {
  if (steps == 0) return;
  float value = x[threadIdx.x];
  const int rounds = (steps + edited * (steps + 450) / 100) / 20;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int step = 0; step < 20; ++step) value = value * 0.5F + 1;
  }
  z[blockIdx.x * blockDim.x + threadIdx.x] = value;
}
