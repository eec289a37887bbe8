// A plugin that uses what version 1.1 adds to the SDK.
#include <cuda_fp8.h>

#include <warpsweep/plugin.hpp>

namespace {

struct Job {
  warpsweep::Span<const float2> x;
  warpsweep::Span<const bool> swaps;
  warpsweep::Span<float2> y;
  warpsweep::Span<std::uint64_t> places;
  std::size_t first;

  __host__ __device__ void take(std::size_t i) const {
    y[i] = swaps[i] ? float2{x[i].y, x[i].x} : x[i];
    places[i] = first + i;
  }
};

__global__ void take_all(Job job) {
  if (const std::size_t i = warpsweep::thread_index(); i < job.x.size()) job.take(i);
}

}  // namespace

WARPSWEEP_PLUGIN(added, "swaps the parts of some pairs") {
  const auto n = plugin.size("pairs", 1000);
  const auto x = plugin.input<float2>("x", n);
  const auto swaps = plugin.input<bool>("swaps", n);
  const auto y = plugin.output<float2>("y", n);
  const auto places = plugin.output<std::uint64_t>("places", n);
  plugin.input<__nv_fp8_e4m3>("narrow", 4);
  plugin.input<__nv_fp8_e5m2>("wide", 4);
  plugin.divide(n, {x, swaps, y, places}, 1);

  const auto job = [=](const warpsweep::View& at) {
    return Job{at[x], at[swaps], at[y], at[places], at.first_item()};
  };
  const auto on_host = [=](const warpsweep::Host& at) {
    for (std::size_t i = 0; i < at[n]; ++i) job(at).take(i);
  };
  plugin.reference(on_host);
  plugin.cpu_variant("cpu", on_host);
  plugin.gpu_variant("gpu", [=](const warpsweep::Gpu& at) {
    take_all<<<at.grid_for(at[n]), at.block, 0, at.stream>>>(job(at));
  });
  plugin.answer([=](const warpsweep::Host& at) {
    double sum = 0;
    for (const float2 pair : at[y]) sum += pair.x;
    return std::to_string(sum);
  });
}
