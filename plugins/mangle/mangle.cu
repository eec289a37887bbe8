// Declares the family, with its baseline and its CPU variant. The tuned variant is in tuned.cu.
#include <algorithm>
#include <warpsweep/text.hpp>

#include "job.hpp"

namespace {

using mangle::Byte;
using warpsweep::Gpu;
using warpsweep::Host;
using warpsweep::Span;

// baseline: a byte a thread.
__global__ void mangle_bytes(const Byte* in, Byte* out, std::size_t size, std::size_t key) {
  const std::size_t i = warpsweep::thread_index();
  if (i < size) out[i] = in[(i + key + in[i]) % size];
}

}  // namespace

WARPSWEEP_PLUGIN(mangle, "out[i] = in[(i + key + in[i]) mod size] on bytes") {
  const warpsweep::TextInput text(plugin, "in");
  auto key = plugin.parameter<std::size_t>(
      "key", 1'800'000'000, "the offset that is added to each read's index, typically a Unix time");
  auto in = text.bytes;
  auto out = plugin.output<Byte>("out", text.size);

  plugin.resolve([=](const warpsweep::Resolve& at) { text.resolve(at); });
  plugin.reference([=](const Host& at) {
    at.parallel_for(at[in].size(), [from = at[in], to = at[out], k = at[key]](std::size_t i) {
      to[i] = from[(i + k + from[i]) % from.size()];
    });
  });
  plugin.answer([=](const Host& at) {
    const auto printable = [](Byte c) { return c >= ' ' && c <= '~'; };
    const Span<Byte> result = at[out];
    const bool shown = result.size() <= 64 && std::all_of(result.begin(), result.end(), printable);
    return shown ? "text=" + std::string(result.begin(), result.end()) : "";
  });

  const auto baseline = [=](const Gpu& at) {
    mangle_bytes<<<at.grid_for(at[in].size()), at.block, 0, at.stream>>>(at[in].data(), at[out].data(),
                                                                         at[in].size(), at[key]);
  };
  const auto job_of = [=](const warpsweep::View& at) {
    return mangle::Job{at[in].data(), at[out].data(), at[in].size(), at[key] % at[in].size()};
  };
  const auto cpu = [=](const Host& at) {
    at.parallel_ranges(at[in].size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
      const mangle::Job job = job_of(at);
      for (std::size_t i = begin; i < end; ++i) job.out[i] = job.mangled(i);
    });
  };
  plugin.gpu_variant("baseline", baseline).help("a byte a thread");
  plugin.gpu_variant("tuned", [=](const Gpu& at) { return prepare_tuned(at, job_of(at)); })
      .block(128)
      .help("chains of tiles in shared memory, in which one tile's window is the next one's own bytes");
  plugin.cpu_variant("cpu", cpu).help("no division, on all cores");
}
