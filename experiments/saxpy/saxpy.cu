#include <warpsweep/plugin.hpp>

__global__ void scale_add(float a, const float* x, float* y, std::size_t n) {
  const std::size_t i = warpsweep::thread_index();
  if (i < n) y[i] += a * x[i];
}

WARPSWEEP_PLUGIN(saxpy, "y += a * x") {
  auto n = plugin.size("elements", 1 << 20);
  auto a = plugin.parameter("a", 2.0F, "scale factor");
  auto x = plugin.input<float>("x", n);  // seeded random values unless a fill is given
  auto y = plugin.in_out<float>("y", n).tolerance({.absolute = 1e-6, .relative = 1e-6});
  plugin.divide(n, {x, y});  // allows `memory: pipelined`

  plugin.reference([=](const warpsweep::Host& at) {
    for (std::size_t i = 0; i < at[n]; ++i) at[y][i] += at[a] * at[x][i];
  });
  plugin.gpu_variant("plain", [=](const warpsweep::Gpu& at) {
    scale_add<<<at.grid_for(at[n]), at.block, 0, at.stream>>>(at[a], at[x].data(), at[y].data(), at[n]);
  });
}
