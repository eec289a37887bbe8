// c[i] = a[i] + b[i]. Twelve bytes move for each addition, so memory sets the speed, and the fastest kernel
// is the one that keeps enough bytes in flight.
#include <cub/version.cuh>
#include <warpsweep/plugin.hpp>
#if CUB_VERSION >= 200800
#include <cub/device/device_transform.cuh>
#else
#include <thrust/execution_policy.h>
#include <thrust/transform.h>
#endif

namespace {

using warpsweep::divide_up;
using warpsweep::Gpu;
using warpsweep::Host;
using warpsweep::Span;

enum class Fill : std::uint8_t { random, cyclic };

void add_on_cpu(const float* a, const float* b, float* c, std::size_t begin, std::size_t end) {
  for (std::size_t i = begin; i < end; ++i) c[i] = a[i] + b[i];
}

// baseline: an element a thread.
__global__ void add_elements(const float* a, const float* b, float* c, std::size_t size) {
  const std::size_t i = warpsweep::thread_index();
  if (i < size) c[i] = a[i] + b[i];
}

// grid2d: the same on rows of `width`. A grid is at most 65,535 blocks high, so further rows go along z.
__global__ void add_rows(const float* a, const float* b, float* c, std::size_t size, std::size_t width) {
  const std::size_t column = warpsweep::thread_index();
  const std::size_t row = (std::size_t{blockIdx.z} * gridDim.y + blockIdx.y) * blockDim.y + threadIdx.y;
  const std::size_t i = row * width + column;
  if (column < width && i < size) c[i] = a[i] + b[i];
}

// Up to here, wide accesses would only leave more multiprocessors idle.
constexpr std::size_t most_for_single_elements = 1 << 13;

// tuned: 16 bytes an access, which puts four times the bytes in flight. The last block may have a part of a
// vector, so its threads take four single elements each, all of which are in flight together too.
__global__ void add_vectors(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
                            std::size_t size) {
  if (blockIdx.x + 1 < gridDim.x) {
    const std::size_t first = 4 * warpsweep::thread_index();
    const float4 x = *reinterpret_cast<const float4*>(a + first);
    const float4 y = *reinterpret_cast<const float4*>(b + first);
    *reinterpret_cast<float4*>(c + first) = {x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w};
    return;
  }
  const auto index = [](unsigned k) { return (4 * std::size_t{blockIdx.x} + k) * blockDim.x + threadIdx.x; };
  float sums[4];
#pragma unroll
  for (unsigned k = 0; k < 4; ++k) sums[k] = index(k) < size ? a[index(k)] + b[index(k)] : 0;
#pragma unroll
  for (unsigned k = 0; k < 4; ++k) {
    if (index(k) < size) c[index(k)] = sums[k];
  }
}

// cub: the peer. Before CUDA 12.9, CUB has no transform, and Thrust's is the library call.
struct Add {
  __device__ float operator()(float x, float y) const { return x + y; }
};

void add_by_cub(const float* a, const float* b, float* c, std::size_t size, cudaStream_t stream) {
#if CUB_VERSION >= 200800
  warpsweep::check(cub::DeviceTransform::Transform(cuda::std::make_tuple(a, b), c,
                                                   static_cast<std::int64_t>(size), Add{}, stream));
#else
  thrust::transform(thrust::cuda::par_nosync.on(stream), a, a + size, b, c, Add{});
#endif
}

}  // namespace

WARPSWEEP_PLUGIN(array_sum, "c[i] = a[i] + b[i] on floats") {
  auto size = plugin.size("elements", 1 << 22);
  auto fill = plugin.choice<Fill>("fill", {"random", "cyclic"}, "cyclic gives a[i] = i % 10, b[i] = i % 7");
  auto width = plugin.parameter<std::size_t>("width", 16384, "length of a row")
                   .unit("elements")
                   .range(1, INT32_MAX)
                   .tunes({"grid2d"});

  const auto fill_with_period = [=](std::size_t period) {
    return [=](const Host& at, Span<float> data) {
      if (at[fill] == Fill::random) {
        at.fill_random(data, period);
      } else {
        at.parallel_for(data.size(), [=](std::size_t i) { data[i] = static_cast<float>(i % period); });
      }
    };
  };
  auto a = plugin.input<float>("a", size).fill(fill_with_period(10));
  auto b = plugin.input<float>("b", size).fill(fill_with_period(7));
  auto c = plugin.output<float>("c", size);
  plugin.divide(size, {a, b, c});

  plugin.resolve([=](const warpsweep::Resolve& at) { at.set_operations(static_cast<double>(at[size])); });
  plugin.reference([=](const Host& at) {
    at.parallel_for(at[size], [x = at[a], y = at[b], sum = at[c]](std::size_t i) { sum[i] = x[i] + y[i]; });
  });

  const auto baseline = [=](const Gpu& at) {
    add_elements<<<at.grid_for(at[size]), at.block, 0, at.stream>>>(at[a].data(), at[b].data(), at[c].data(),
                                                                    at[size]);
  };
  const auto grid2d = [=](const Gpu& at) {
    const std::size_t high = divide_up(divide_up(at[size], at[width]), at.block.y);
    const std::size_t deep = divide_up(high, UINT16_MAX);
    const dim3 grid = Gpu::grid_of(divide_up(at[width], at.block.x), divide_up(high, deep), deep);
    add_rows<<<grid, at.block, 0, at.stream>>>(at[a].data(), at[b].data(), at[c].data(), at[size], at[width]);
  };
  const auto tuned = [=](const Gpu& at) {
    if (at[size] <= most_for_single_elements) return baseline(at);
    add_vectors<<<at.grid_for(divide_up(at[size], 4)), at.block, 0, at.stream>>>(at[a].data(), at[b].data(),
                                                                                 at[c].data(), at[size]);
  };
  const auto library = [=](const Gpu& at) {
    add_by_cub(at[a].data(), at[b].data(), at[c].data(), at[size], at.stream);
  };
  const auto cpu = [=](const Host& at) {
    at.parallel_ranges(at[size], 1 << 14, [&](std::size_t begin, std::size_t end) {
      add_on_cpu(at[a].data(), at[b].data(), at[c].data(), begin, end);
    });
  };

  plugin.gpu_variant("baseline", baseline).block(128).help("an element a thread");
  plugin.gpu_variant("grid2d", grid2d).block(128, 8).help("an element a thread, on rows of `width`");
  plugin.gpu_variant("tuned", tuned).block(256).help("16 bytes an access");
  plugin.gpu_variant("cub", library).own_block().help("cub::DeviceTransform");
  plugin.cpu_variant("cpu", cpu).help("vectorised, on all cores");
}
