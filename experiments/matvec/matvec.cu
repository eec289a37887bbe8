// y = A x, for a matrix that is stored row by row.

// Each thread takes a row.
__global__ void thread_per_row(const float* a, const float* x, float* y, unsigned rows, unsigned columns) {
  const size_t row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (unsigned i = 0; i < columns; ++i) sum += a[row * columns + i] * x[i];
  y[row] = sum;
}

// LANES threads of a warp share a row, and then add up their parts.
template <int LANES, int UNROLL>
__global__ void lanes_per_row(const float* a, const float* x, float* y, unsigned rows, unsigned columns) {
  const size_t row = (blockIdx.x * blockDim.x + threadIdx.x) / LANES;
  const unsigned lane = threadIdx.x % LANES;
  float sum = 0;
  if (row < rows) {
#pragma unroll UNROLL
    for (size_t i = lane; i < columns; i += LANES) sum += a[row * columns + i] * x[i];
  }
  for (int step = LANES / 2; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step, LANES);
  if (row < rows && lane == 0) y[row] = sum;
}
