// A histogram of 16-bit samples, which come from a .npy file.
#include <warpsweep/plugin.hpp>

using warpsweep::Span;
using Samples = Span<const std::uint16_t>;

__host__ __device__ std::size_t bin_of(std::uint16_t sample, std::size_t bins) { return sample * bins >> 16; }

// Every sample is an atomic on device memory, and popular bins queue up.
__global__ void count_in_global(Samples samples, Span<unsigned> counts) {
  const std::size_t i = warpsweep::thread_index();
  if (i < samples.size()) atomicAdd(&counts[bin_of(samples[i], counts.size())], 1);
}

// Each block counts many samples in shared memory, and adds its counts once.
__global__ void count_in_shared(Samples samples, Span<unsigned> counts) {
  extern __shared__ unsigned own[];
  for (std::size_t bin = threadIdx.x; bin < counts.size(); bin += blockDim.x) own[bin] = 0;
  __syncthreads();
  for (std::size_t i = warpsweep::thread_index(); i < samples.size(); i += warpsweep::thread_count()) {
    atomicAdd(&own[bin_of(samples[i], counts.size())], 1);
  }
  __syncthreads();
  for (std::size_t bin = threadIdx.x; bin < counts.size(); bin += blockDim.x)
    atomicAdd(&counts[bin], own[bin]);
}

WARPSWEEP_PLUGIN(histogram, "counts 16-bit samples into equal bins") {
  using warpsweep::Gpu, warpsweep::Host;
  auto size = plugin.size("samples", 1 << 20).range(1, UINT32_MAX);
  auto bins = plugin.parameter<std::size_t>("bins", 256, "of equal width").range(1, 8192);
  auto samples = plugin.input<std::uint16_t>("samples", size)
                     .from(plugin.file("data", "uint16 samples; random if not given"));
  auto counts = plugin.output<unsigned>("counts", bins).resident();

  // The file is cut or repeated to `size`. Without this, the buffer would have the file's length.
  plugin.resolve([=](const warpsweep::Resolve& at) { at.set_length(samples, at[size]); });
  plugin.reference([=](const Host& at) {
    const Span<unsigned> found = at[counts];
    for (const std::uint16_t sample : at[samples]) ++found[bin_of(sample, found.size())];
  });
  plugin.answer([=](const Host& at) {
    std::size_t fullest = 0;
    for (std::size_t bin = 0; bin < at[bins]; ++bin)
      fullest = at[counts][bin] > at[counts][fullest] ? bin : fullest;
    return "fullest=" + std::to_string(fullest);
  });

  // Outputs start as poison, so a launch that adds to one clears it first.
  plugin.gpu_variant("global", [=](const Gpu& at) {
    at.zero(counts);
    count_in_global<<<at.grid_for(at[size]), at.block, 0, at.stream>>>(at[samples], at[counts]);
  });
  plugin.gpu_variant("shared", [=](const Gpu& at) {
    at.zero(counts);
    count_in_shared<<<8 * at.multiprocessors, at.block, at[counts].size_bytes(), at.stream>>>(at[samples],
                                                                                              at[counts]);
  });
}
