// A plugin that uses what version 1.2 adds to the SDK. Its variants round otherwise than its reference.
#include <warpsweep/plugin.hpp>

namespace {

__global__ void take_thirds(warpsweep::Span<const float> x, warpsweep::Span<float> y) {
  if (const std::size_t i = warpsweep::thread_index(); i < x.size()) y[i] = x[i] * (1.F / 3);
}

}  // namespace

WARPSWEEP_PLUGIN(tolerant, "y = x / 3") {
  const auto n = plugin.size("elements", 1000);
  const auto x = plugin.input<float>("x", n);
  const auto y = plugin.output<float>("y", n).automatic_tolerance();
  plugin.reference([=](const warpsweep::Host& at) {
    for (std::size_t i = 0; i < at[n]; ++i) at[y][i] = at[x][i] / 3;
  });
  plugin.cpu_variant("cpu", [=](const warpsweep::Host& at) {
    for (std::size_t i = 0; i < at[n]; ++i) at[y][i] = at[x][i] * (1.F / 3);
  });
  plugin.gpu_variant("gpu", [=](const warpsweep::Gpu& at) {
    take_thirds<<<at.grid_for(at[n]), at.block, 0, at.stream>>>(at[x], at[y]);
  });
}
