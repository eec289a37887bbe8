// Convolves an image with a square filter that lies in constant memory. Pixels outside the image count as
// zero. The sweep file sets the macros RADIUS, BLOCK_X, BLOCK_Y and ROWS.
#ifndef RADIUS
#define RADIUS 3
#define BLOCK_X 32
#define BLOCK_Y 8
#define ROWS 1
#endif

constexpr int side = 2 * RADIUS + 1;
__constant__ float weights[side * side];

__device__ float pixel(const float* image, int x, int y, int width, int height) {
  return x >= 0 && x < width && y >= 0 && y < height ? image[static_cast<size_t>(y) * width + x] : 0;
}

// A pixel a thread, with every term read from global memory.
__global__ void blur_direct(const float* in, float* out, int width, int height) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int j = 0; j < side; ++j) {
    for (int i = 0; i < side; ++i)
      sum += weights[j * side + i] * pixel(in, x + i - RADIUS, y + j - RADIUS, width, height);
  }
  out[static_cast<size_t>(y) * width + x] = sum;
}

// A block loads its tile with a halo once. Each thread then computes ROWS pixels above one another, which
// share most of their terms.
__global__ void blur_tiled(const float* in, float* out, int width, int height) {
  constexpr int tile_width = BLOCK_X + 2 * RADIUS, tile_height = BLOCK_Y * ROWS + 2 * RADIUS;
  __shared__ float tile[tile_height][tile_width];
  const int left = static_cast<int>(blockIdx.x) * BLOCK_X,
            top = static_cast<int>(blockIdx.y) * BLOCK_Y * ROWS;
  const int column = static_cast<int>(threadIdx.x), row = static_cast<int>(threadIdx.y);
  for (int y = row; y < tile_height; y += BLOCK_Y) {
    for (int x = column; x < tile_width; x += BLOCK_X)
      tile[y][x] = pixel(in, left + x - RADIUS, top + y - RADIUS, width, height);
  }
  __syncthreads();

  float sums[ROWS] = {};
#pragma unroll
  for (int k = 0; k < ROWS * side * side; ++k) {
    const int r = k / (side * side), j = k / side % side, i = k % side;
    sums[r] += weights[j * side + i] * tile[row * ROWS + r + j][column + i];
  }
#pragma unroll
  for (int r = 0; r < ROWS; ++r) {
    const int x = left + column, y = top + row * ROWS + r;
    if (x < width && y < height) out[static_cast<size_t>(y) * width + x] = sums[r];
  }
}
