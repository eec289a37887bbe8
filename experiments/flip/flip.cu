// Transposes a matrix of any element type.
#include <stddef.h>

#ifndef PAD
#define PAD 1
#endif

// An element a thread. The reads are coalesced, but each write of a warp goes to another row.
template <class T>
__global__ void flip_elements(const T* in, T* out, size_t rows, size_t columns) {
  const size_t column = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const size_t row = size_t{blockIdx.y} * blockDim.y + threadIdx.y;
  if (row < rows && column < columns) out[column * rows + row] = in[row * columns + column];
}

// A tile a block, turned in shared memory, so that both sides are coalesced. PAD spreads a column of the tile
// over the banks.
template <class T, int TILE>
__global__ void flip_tiles(const T* __restrict__ in, T* __restrict__ out, size_t rows, size_t columns) {
  __shared__ T tile[TILE][TILE + PAD];
  const size_t top = size_t{blockIdx.y} * TILE;
  const size_t left = size_t{blockIdx.x} * TILE;
  const unsigned x = threadIdx.x;
  for (unsigned y = threadIdx.y; y < TILE; y += blockDim.y) {
    if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
  }
  __syncthreads();
  for (unsigned y = threadIdx.y; y < TILE; y += blockDim.y) {
    if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
  }
}
