#include <cuda_pipeline_primitives.h>

#include <warpsweep/plugin.hpp>

#ifndef TILE
#define TILE 32
#endif
#ifndef PAD
#define PAD 1
#endif

// An element a thread. The reads are coalesced, but each write of a warp goes to another row.
__global__ void flip_elements(const float* in, float* out, std::size_t rows, std::size_t columns) {
  const std::size_t column = warpsweep::thread_index();
  const std::size_t row = std::size_t{blockIdx.y} * blockDim.y + threadIdx.y;
  if (row < rows && column < columns) out[column * rows + row] = in[row * columns + column];
}

// A tile a block, turned in shared memory, so that both sides are coalesced. PAD spreads a column over the
// banks.
__global__ void flip_tiles(const float* __restrict__ in, float* __restrict__ out, std::size_t rows,
                           std::size_t columns) {
  __shared__ float tile[TILE][TILE + PAD];
  const std::size_t top = std::size_t{blockIdx.y} * TILE;
  const std::size_t left = std::size_t{blockIdx.x} * TILE;
  const auto height = static_cast<unsigned>(min(rows - top, std::size_t{TILE}));
  const auto width = static_cast<unsigned>(min(columns - left, std::size_t{TILE}));

  // Asynchronous copies put all of a thread's loads in flight at once.
  for (unsigned x = threadIdx.x; x < width; x += blockDim.x) {
    for (unsigned y = threadIdx.y; y < height; y += blockDim.y) {
      __pipeline_memcpy_async(&tile[y][x], &in[(top + y) * columns + left + x], sizeof(float));
    }
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  for (unsigned y = threadIdx.x; y < height; y += blockDim.x) {
    for (unsigned x = threadIdx.y; x < width; x += blockDim.y) out[(left + x) * rows + top + y] = tile[y][x];
  }
}

WARPSWEEP_PLUGIN(transpose, "turns a matrix of floats") {
  using warpsweep::divide_up, warpsweep::Gpu;
  auto rows = plugin.parameter<std::size_t>("rows", 8192, "of the input").range(1, 1 << 30);
  auto columns = plugin.parameter<std::size_t>("columns", 8192, "of the input").range(1, 1 << 30);
  auto in = plugin.input<float>("in", rows * columns);
  auto out = plugin.output<float>("out", rows * columns);
  plugin.define_tunes("TILE", {"tiled"});
  plugin.define_tunes("PAD", {"tiled"});

  plugin.reference([=](const warpsweep::Host& at) {
    at.parallel_for(at[out].size(), [from = at[in], to = at[out], high = at[rows], wide = at[columns]](
                                        std::size_t i) { to[i] = from[i % high * wide + i / high]; });
  });

  const auto naive = [=](const Gpu& at) {
    flip_elements<<<at.grid_for(at[columns], at[rows]), at.block, 0, at.stream>>>(
        at[in].data(), at[out].data(), at[rows], at[columns]);
  };
  const auto tiled = [=](const Gpu& at) {
    const dim3 grid = Gpu::grid_of(divide_up(at[columns], TILE), divide_up(at[rows], TILE));
    flip_tiles<<<grid, at.block, 0, at.stream>>>(at[in].data(), at[out].data(), at[rows], at[columns]);
  };
  plugin.gpu_variant("naive", naive).block(32, 8);
  plugin.gpu_variant("tiled", tiled).block(32, 8);
}
