// out[i] = in[(i + key + in[i]) mod size]: a gather whose addresses follow the data, but only within 256
// bytes.
#include <cuda_pipeline_primitives.h>

#include <vector>
#include <warpsweep/text.hpp>

namespace {

using warpsweep::divide_up;
using warpsweep::Gpu;
using warpsweep::Host;
using warpsweep::Span;
using Byte = std::uint8_t;

constexpr unsigned reach = 255;  // How far a byte can move its own read.

// The key is reduced once, and a division is left for the few reads that wrap.
void mangle_on_cpu(const Byte* in, Byte* out, std::size_t size, std::size_t shift, std::size_t begin,
                   std::size_t end) {
  for (std::size_t i = begin, base = (begin + shift) % size; i < end;
       ++i, base = base + 1 == size ? 0 : base + 1) {
    const std::size_t from = base + in[i];
    out[i] = in[from < size ? from : from % size];
  }
}

// ---- baseline: a byte a thread ----

__global__ void mangle_bytes(const Byte* in, Byte* out, std::size_t size, std::size_t key) {
  const std::size_t i = warpsweep::thread_index();
  if (i < size) out[i] = in[(i + key + in[i]) % size];
}

// ---- tuned: all that a tile can read is one window, which is staged in shared memory ----

constexpr unsigned vector_bytes = sizeof(uint4);
constexpr unsigned line_bytes = 128;
constexpr unsigned vectors_a_thread = 2;

__host__ __device__ constexpr unsigned tile_bytes(unsigned threads) {
  return threads * vectors_a_thread * vector_bytes;
}
// With room to start on a cache line, so that no warp's copy straddles one more than it must.
__host__ __device__ constexpr unsigned window_vectors(unsigned threads) {
  return divide_up(line_bytes + tile_bytes(threads) + reach, vector_bytes);
}

// Starts to stage in[start], in[start + 1] and so on round the end. Returns where in[start] will be.
__device__ const Byte* stage_window(const Byte* in, std::size_t size, std::size_t start, uint4* window) {
  const unsigned vectors = window_vectors(blockDim.x);
  const std::size_t aligned = start - start % line_bytes;
  auto* bytes = reinterpret_cast<Byte*>(window);
  if (aligned + vectors * vector_bytes <= size) {
    for (unsigned v = threadIdx.x; v < vectors; v += blockDim.x) {
      __pipeline_memcpy_async(window + v, in + aligned + v * vector_bytes, vector_bytes);
    }
  } else {
    for (unsigned i = threadIdx.x; i < vectors * vector_bytes; i += blockDim.x)
      bytes[i] = in[(aligned + i) % size];
  }
  __pipeline_commit();
  return bytes + start % line_bytes;
}

__device__ unsigned gather_word(const Byte* window, unsigned own) {
  const unsigned low = __byte_perm(window[own & 0xFF], window[1 + __byte_perm(own, 0, 0x4441)], 0x40);
  const unsigned high = __byte_perm(window[2 + __byte_perm(own, 0, 0x4442)], window[3 + (own >> 24)], 0x40);
  return __byte_perm(low, high, 0x5410);
}

// `shift` is the key modulo the size. `order` says which tile each block takes, or is null for its own.
__global__ void mangle_tiles(const Byte* __restrict__ in, Byte* __restrict__ out, std::size_t size,
                             std::size_t shift, const unsigned* __restrict__ order) {
  extern __shared__ uint4 staged[];
  const unsigned tile = tile_bytes(blockDim.x);
  const std::size_t first = std::size_t{order != nullptr ? order[blockIdx.x] : blockIdx.x} * tile;
  const Byte* window = stage_window(in, size, first + shift - (first + shift >= size ? size : 0), staged);

  // The tile's own bytes travel while the window does.
  const bool whole = first + tile <= size;
  const auto offset_of = [](unsigned v) { return (v * blockDim.x + threadIdx.x) * vector_bytes; };
  uint4 own[vectors_a_thread]{};
#pragma unroll
  for (unsigned v = 0; v < vectors_a_thread; ++v) {
    if (whole) own[v] = *reinterpret_cast<const uint4*>(in + first + offset_of(v));
  }
  __pipeline_wait_prior(0);
  __syncthreads();

  if (!whole) {
    for (unsigned i = threadIdx.x; first + i < size; i += blockDim.x)
      out[first + i] = window[i + in[first + i]];
    return;
  }
#pragma unroll
  for (unsigned v = 0; v < vectors_a_thread; ++v) {
    const Byte* near = window + offset_of(v);
    *reinterpret_cast<uint4*>(out + first + offset_of(v)) = {
        gather_word(near, own[v].x), gather_word(near + 4, own[v].y), gather_word(near + 8, own[v].z),
        gather_word(near + 12, own[v].w)};
  }
}

// With a far key, tiles taken in order read the input twice: as their own bytes, and much later as a window.
// One tile's window is the own bytes of the tile `step` on, so following such chains lets L2 serve the second
// read. Chains are kept short, since a window also reaches into the chain that starts one tile on.
std::vector<unsigned> chained_order(unsigned tiles, unsigned step) {
  constexpr int longest_chain = 128;
  std::vector<unsigned> order;
  std::vector<bool> taken(tiles);
  for (unsigned start = 0; start < tiles; ++start) {
    unsigned tile = start;
    for (int link = 0; link < longest_chain && !taken[tile]; ++link, tile = (tile + step) % tiles) {
      taken[tile] = true;
      order.push_back(tile);
    }
  }
  return order;
}

warpsweep::Launch prepare_tuned(const Gpu& at, Span<const Byte> in, Span<Byte> out, std::size_t key) {
  constexpr std::size_t within_l2 = 2 << 20;
  const std::size_t shift = key % in.size();
  const std::size_t tile = tile_bytes(at.block.x);
  const unsigned tiles = Gpu::grid_of(divide_up(in.size(), tile)).x;

  Span<unsigned> order;
  if (std::min(shift, in.size() - shift) > within_l2) {
    order = at.scratch<unsigned>(tiles);
    const std::vector<unsigned> chained = chained_order(tiles, static_cast<unsigned>(shift / tile));
    warpsweep::check(cudaMemcpy(order.data(), chained.data(), order.size_bytes(), cudaMemcpyHostToDevice));
  }
  return [=] {
    mangle_tiles<<<tiles, at.block, window_vectors(at.block.x) * vector_bytes, at.stream>>>(
        in.data(), out.data(), in.size(), shift, order.data());
  };
}

}  // namespace

WARPSWEEP_PLUGIN(mangle, "out[i] = in[(i + key + in[i]) mod size] on bytes") {
  const warpsweep::TextInput text(plugin, "in");
  auto key = plugin.parameter<std::size_t>("key", 1'800'000'000, "typically a Unix time");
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
  const auto cpu = [=](const Host& at) {
    const std::size_t size = at[in].size();
    at.parallel_ranges(size, 1 << 16, [&](std::size_t begin, std::size_t end) {
      mangle_on_cpu(at[in].data(), at[out].data(), size, at[key] % size, begin, end);
    });
  };
  plugin.gpu_variant("baseline", baseline).help("a byte a thread");
  plugin.gpu_variant("tuned", [=](const Gpu& at) { return prepare_tuned(at, at[in], at[out], at[key]); })
      .block(128)
      .help("each tile's window in shared memory, and tiles in an order that reuses L2");
  plugin.cpu_variant("cpu", cpu).help("no division, on all cores");
}
