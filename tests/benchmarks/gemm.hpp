#pragma once

namespace warpsweep::test {

// A one-file plugin that draws all the power that a GPU may: a half-precision product by cuBLAS. The variant
// `padded` does a sixteenth more work, and the parameter `turn` only tells points apart. With EDITED
// set, each launch of `plain` takes 10 us longer.
constexpr const char* gemm_plugin = R"(#include <cublas_v2.h>
#include <warpsweep/plugin.hpp>
#ifndef EDITED
#define EDITED 0
#endif
__global__ void linger() {
  for (const auto start = clock64(); clock64() - start < 18'000;) {}
}
WARPSWEEP_PLUGIN(gemm, "") {
  auto n = plugin.parameter("n", 8192, "");
  plugin.parameter("turn", 0, "").tunes();
  const auto signed_values = [](int stream) {
    return [=](const warpsweep::Host& at, warpsweep::Span<__half> to) {
      at.parallel_for(to.size(), [to, key = at.random_key(stream)](std::size_t i) {
        to[i] = warpsweep::random_value<float>(key, i) - 0.5F;
      }, 4096);
    };
  };
  auto a = plugin.input<__half>("a", n * n).fill(signed_values(0));
  auto b = plugin.input<__half>("b", n * n).fill(signed_values(1));
  auto c = plugin.output<__half>("c", n * n);
  const auto multiply = [=](const warpsweep::Gpu& at, __half* to, int columns) {
    static cublasHandle_t handle = nullptr;
    const float alpha = 1, beta = 0;
    if ((handle == nullptr && (cublasCreate(&handle) != 0 || cublasSetStream(handle, at.stream) != 0)) ||
        cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, at[n], columns, at[n], &alpha, at[a].data(), CUDA_R_16F,
                     at[n], at[b].data(), CUDA_R_16F, at[n], &beta, to, CUDA_R_16F, at[n], CUBLAS_COMPUTE_32F,
                     CUBLAS_GEMM_DEFAULT) != 0)
      warpsweep::fail("cuBLAS failed");
  };
  const auto plain = [=](const warpsweep::Gpu& at) {
    multiply(at, at[c].data(), at[n]);
    if (EDITED) linger<<<1, 1, 0, at.stream>>>();
  };
  plugin.gpu_reference(plain);
  plugin.gpu_variant("plain", plain).own_block();
  plugin.gpu_variant("padded", [=](const warpsweep::Gpu& at) {
    return [=, padding = at.scratch<__half>(at[c].size() / 16).data()] {
      plain(at);
      multiply(at, padding, at[n] / 16);
    };
  }).own_block();
})";

// A program that runs the same product for ten seconds, on three sets of buffers in turn. It is given the
// side, and prints the microseconds of a launch.
constexpr const char* gemm_loop = R"(#include <cublas_v2.h>
#include <chrono>
#include <cstdio>
#include <cstdlib>
__global__ void fill(__half* values) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  unsigned long long bits = (i + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  values[i] = ((bits ^ bits >> 27) * 0x94D049BB133111EB >> 40) * 0x1p-24F - 0.5F;
}
int main(int, char** words) {
  const int n = std::atoi(words[1]);
  const size_t length = size_t(n) * n;
  __half* all;
  cudaMalloc(&all, 9 * length * sizeof(__half));
  fill<<<9 * length / 256, 256>>>(all);
  cublasHandle_t handle;
  cublasCreate(&handle);
  const auto multiply = [&](int turn) {
    const float alpha = 1, beta = 0;
    __half* a = all + turn % 3 * 3 * length;
    cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &alpha, a, CUDA_R_16F, n, a + length, CUDA_R_16F, n, &beta,
                 a + 2 * length, CUDA_R_16F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  };
  multiply(0);
  cudaDeviceSynchronize();
  const auto start = std::chrono::steady_clock::now();
  const auto seconds = [&] { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); };
  int launches = 0;
  while (seconds() < 10) {
    for (int i = 0; i < 100; ++i) multiply(launches++);
    cudaDeviceSynchronize();
  }
  std::printf("%f\n", 1e6 * seconds() / launches);
})";

}  // namespace warpsweep::test
