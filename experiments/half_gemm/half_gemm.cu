// c = a * b on row-major halves, summed in floats. cuBLAS is both the reference and the peer.
#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <memory>
#include <warpsweep/plugin.hpp>

// A block has WARPS by WARPS warps, and a warp has FRAGMENTS by FRAGMENTS fragments of 16 by 16.
#ifndef WARPS
#define WARPS 2
#endif
#ifndef FRAGMENTS
#define FRAGMENTS 4
#endif

namespace wmma = nvcuda::wmma;
using warpsweep::Gpu;

constexpr int side = 16, depth = 32, pad = 8;
constexpr int tile = WARPS * FRAGMENTS * side, threads = WARPS * WARPS * 32;

struct Product {
  const __half *a, *b;
  __half* c;
  int m, n, k;
};

// Copies a part of a matrix to shared memory, eight halves at a time where it can, with zeros past the edges.
template <int rows, int columns>
__device__ void stage(__half (&to)[rows][columns + pad], const __half* from, int height, int width, int top,
                      int left) {
  for (int i = static_cast<int>(threadIdx.x) * 8; i < rows * columns; i += threads * 8) {
    const int row = i / columns, column = i % columns;
    const __half* source = from + std::size_t{1} * (top + row) * width + left + column;
    if (top + row < height && left + column < width && width % 8 == 0) {
      *reinterpret_cast<uint4*>(&to[row][column]) = *reinterpret_cast<const uint4*>(source);
    } else {
      for (int j = 0; j < 8; ++j)
        to[row][column + j] = top + row < height && left + column + j < width ? source[j] : __half{};
    }
  }
}

__global__ void __launch_bounds__(threads) multiply_tiles(Product p) {
  __shared__ __align__(32) __half a[tile][depth + pad], b[depth][tile + pad];
  __shared__ __align__(32) float finished[WARPS * WARPS][side * side];
  const int warp = static_cast<int>(threadIdx.x) / 32, lane = static_cast<int>(threadIdx.x) % 32;
  const int top = static_cast<int>(blockIdx.y) * tile, left = static_cast<int>(blockIdx.x) * tile;
  const int down = warp / WARPS * FRAGMENTS * side, across = warp % WARPS * FRAGMENTS * side;

  wmma::fragment<wmma::accumulator, side, side, side, float> sums[FRAGMENTS * FRAGMENTS];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0);
  for (int done = 0; done < p.k; done += depth) {
    stage<tile, depth>(a, p.a, p.m, p.k, top, done);
    stage<depth, tile>(b, p.b, p.k, p.n, done, left);
    __syncthreads();
    for (int step = 0; step < depth; step += side) {
      wmma::fragment<wmma::matrix_a, side, side, side, __half, wmma::row_major> of_a[FRAGMENTS];
      wmma::fragment<wmma::matrix_b, side, side, side, __half, wmma::row_major> of_b[FRAGMENTS];
#pragma unroll
      for (int i = 0; i < FRAGMENTS; ++i) {
        wmma::load_matrix_sync(of_a[i], &a[down + i * side][step], depth + pad);
        wmma::load_matrix_sync(of_b[i], &b[step][across + i * side], tile + pad);
      }
#pragma unroll
      for (int i = 0; i < FRAGMENTS * FRAGMENTS; ++i)
        wmma::mma_sync(sums[i], of_a[i / FRAGMENTS], of_b[i % FRAGMENTS], sums[i]);
    }
    __syncthreads();
  }

  // A fragment's layout is not public, so each passes through shared memory to be rounded and cut.
#pragma unroll
  for (int i = 0; i < FRAGMENTS * FRAGMENTS; ++i) {
    wmma::store_matrix_sync(finished[warp], sums[i], side, wmma::mem_row_major);
    __syncwarp();
    for (int j = lane; j < side * side; j += 32) {
      const int row = top + down + i / FRAGMENTS * side + j / side,
                column = left + across + i % FRAGMENTS * side + j % side;
      if (row < p.m && column < p.n) p.c[std::size_t{1} * row * p.n + column] = finished[warp][j];
    }
    __syncwarp();
  }
}

// Makes the handle, untimed, and returns the launch. cuBLAS is column-major, so it computes b' * a'.
auto prepare_cublas(const Gpu& at, const Product& p) {
  const auto check = [](cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) warpsweep::fail(cublasGetStatusString(status));
  };
  cublasHandle_t made = nullptr;
  check(cublasCreate(&made));
  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> handle(made, cublasDestroy);
  check(cublasSetStream(made, at.stream));
  const auto workspace = at.scratch<std::byte>(32 << 20);
  check(cublasSetWorkspace(made, workspace.data(), workspace.size()));
  return [=, handle = std::move(handle)] {
    const float one = 1, zero = 0;
    check(cublasGemmEx(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, p.n, p.m, p.k, &one, p.b, CUDA_R_16F, p.n, p.a,
                       CUDA_R_16F, p.k, &zero, p.c, CUDA_R_16F, p.n, CUBLAS_COMPUTE_32F,
                       CUBLAS_GEMM_DEFAULT));
  };
}

WARPSWEEP_PLUGIN(half_gemm, "c = a * b in half precision") {
  auto m = plugin.parameter("m", 4096, "rows of a and c").range(1, 1 << 20);
  auto n = plugin.parameter("n", 4096, "columns of b and c").range(1, 1 << 20);
  auto k = plugin.parameter("k", 4096, "columns of a, and rows of b").range(1, 1 << 17);
  auto a = plugin.input<__half>("a", m * k);
  auto b = plugin.input<__half>("b", k * n);
  auto c =
      plugin.output<__half>("c", m * n).tolerance({.absolute = 1e-4, .relative = 2e-3});  // Two roundings.
  plugin.define_tunes("WARPS", {"wmma"});
  plugin.define_tunes("FRAGMENTS", {"wmma"});

  const auto product = [=](const Gpu& at) {
    return Product{at[a].data(), at[b].data(), at[c].data(), at[m], at[n], at[k]};
  };
  plugin.resolve([=](const warpsweep::Resolve& at) { at.set_operations(2.0 * at[m] * at[n] * at[k]); });
  plugin.gpu_reference([=](const Gpu& at) { prepare_cublas(at, product(at))(); });

  const auto tiles = [=](const Gpu& at) {
    const dim3 grid = Gpu::grid_of(warpsweep::divide_up(at[n], tile), warpsweep::divide_up(at[m], tile));
    multiply_tiles<<<grid, threads, 0, at.stream>>>(product(at));
  };
  plugin.gpu_variant("wmma", tiles).own_block();
  plugin.gpu_variant("cublas", [=](const Gpu& at) { return prepare_cublas(at, product(at)); }).own_block();
}
