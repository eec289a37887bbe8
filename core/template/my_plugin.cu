// Replace the kernel and the reference with your own. `warpsweep check my_plugin.cu` tries awkward cases.
#include <warpsweep/plugin.hpp>

namespace {

__global__ void scale(float factor, const float* x, float* y, std::size_t size) {
  const std::size_t i = warpsweep::thread_index();
  if (i < size) y[i] = factor * x[i];
}

}  // namespace

WARPSWEEP_PLUGIN(my_plugin, "y = factor * x") {
  auto size = plugin.size("elements", 1 << 20);
  auto factor = plugin.parameter("factor", 2.0F, "multiplies each element");
  auto x = plugin.input<float>("x", size);  // Seeded random values.
  auto y = plugin.output<float>("y", size).automatic_tolerance();

  // Steps run after this function has returned, so they capture with [=].
  plugin.reference([=](const warpsweep::Host& at) {
    for (std::size_t i = 0; i < at[size]; ++i) at[y][i] = at[factor] * at[x][i];
  });

  plugin.gpu_variant("plain", [=](const warpsweep::Gpu& at) {
    scale<<<at.grid_for(at[size]), at.block, 0, at.stream>>>(at[factor], at[x].data(), at[y].data(),
                                                             at[size]);
  });

  plugin.cpu_variant("cpu", [=](const warpsweep::Host& at) {
    at.parallel_for(at[size],
                    [by = at[factor], from = at[x], to = at[y]](std::size_t i) { to[i] = by * from[i]; });
  });
}
