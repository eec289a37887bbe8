#pragma once

namespace warpsweep::test {

// A one-file plugin that draws all the power that a GPU may: a half-precision product by cuBLAS. The variant
// `padded` does a sixteenth more work, and the parameter `turn` only tells points apart.
constexpr const char* gemm_plugin = R"(#include <cublas_v2.h>
#include <warpsweep/plugin.hpp>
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
  const auto plain = [=](const warpsweep::Gpu& at) { multiply(at, at[c].data(), at[n]); };
  plugin.gpu_reference(plain);
  plugin.gpu_variant("plain", plain).own_block();
  plugin.gpu_variant("padded", [=](const warpsweep::Gpu& at) {
    return [=, padding = at.scratch<__half>(at[c].size() / 16).data()] {
      plain(at);
      multiply(at, padding, at[n] / 16);
    };
  }).own_block();
})";

}  // namespace warpsweep::test
