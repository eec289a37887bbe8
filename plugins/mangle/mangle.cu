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
constexpr unsigned bytes_a_thread = 32;

// A thread gathers this much at a time. With 16 bytes, a warp's reads of the window would have twice the bank
// conflicts, and shared memory would set the speed.
using Piece = uint2;
constexpr unsigned pieces_a_thread = bytes_a_thread / sizeof(Piece);

__host__ __device__ constexpr unsigned tile_bytes(unsigned threads) { return threads * bytes_a_thread; }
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
  const auto offset_of = [](unsigned v) { return (v * blockDim.x + threadIdx.x) * unsigned{sizeof(Piece)}; };
  Piece own[pieces_a_thread]{};
#pragma unroll
  for (unsigned v = 0; v < pieces_a_thread; ++v) {
    if (whole) own[v] = *reinterpret_cast<const Piece*>(in + first + offset_of(v));
  }
  __pipeline_wait_prior(0);
  __syncthreads();

  if (!whole) {
    for (unsigned i = threadIdx.x; first + i < size; i += blockDim.x)
      out[first + i] = window[i + in[first + i]];
    return;
  }
#pragma unroll
  for (unsigned v = 0; v < pieces_a_thread; ++v) {
    const Byte* near = window + offset_of(v);
    *reinterpret_cast<Piece*>(out + first + offset_of(v)) = {gather_word(near, own[v].x),
                                                             gather_word(near + 4, own[v].y)};
  }
}

// With a far key, tiles taken in order read the input twice: as their own bytes, and much later as a window.
// One tile's window is the own bytes of the tile `step` on, so following such chains lets L2 serve the second
// read. The chains of a whole run of tiles advance together, since a window also reaches into the next tile,
// and since memory is fastest when it is read in order.
std::vector<unsigned> chained_order(unsigned tiles, unsigned step, unsigned run_tiles) {
  std::vector<unsigned> order;
  std::vector<bool> taken(tiles);
  const auto untaken_from = [&](unsigned first, unsigned length) {
    std::vector<unsigned> run;
    for (unsigned i = 0; i < length; ++i) {
      if (!taken[(first + i) % tiles]) run.push_back((first + i) % tiles);
    }
    return run;
  };
  for (unsigned start = 0; start < tiles; ++start) {
    unsigned length = 0;
    while (length < run_tiles && start + length < tiles && !taken[start + length]) ++length;
    // A chain ends where half of its run has been taken already, since it would go on as a thin sliver.
    for (unsigned first = start;; first = (first + step) % tiles) {
      const std::vector<unsigned> run = untaken_from(first, length);
      if (2 * run.size() <= length) break;
      for (const unsigned tile : run) taken[tile] = true;
      order.insert(order.end(), run.begin(), run.end());
    }
  }
  return order;
}

// A key near a simple fraction of the size brings a chain back to its start after a few steps. The runs are
// then made so short that the start is still in L2, or that the chain just passes it and goes on.
unsigned run_length(unsigned tiles, unsigned step, unsigned longest) {
  for (unsigned steps = 2; steps <= 16; ++steps) {
    const auto ahead = static_cast<unsigned>(std::size_t{steps} * step % tiles);
    if (const unsigned gap = std::min(ahead, tiles - ahead); gap < longest)
      return std::max(gap, divide_up(longest, steps));
  }
  return longest;
}

warpsweep::Launch prepare_tuned(const Gpu& at, Span<const Byte> in, Span<Byte> out, std::size_t key) {
  constexpr std::size_t run_bytes = 4 << 20;  // A run, its window and its output stay in L2.
  const std::size_t shift = key % in.size();
  const std::size_t tile = tile_bytes(at.block.x);
  const unsigned tiles = Gpu::grid_of(divide_up(in.size(), tile)).x;

  Span<unsigned> order;
  if (std::min(shift, in.size() - shift) > run_bytes) {
    order = at.scratch<unsigned>(tiles);
    const auto step = static_cast<unsigned>(shift / tile);
    const std::vector<unsigned> chained = chained_order(
        tiles, step, run_length(tiles, step, static_cast<unsigned>(divide_up(run_bytes, tile))));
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
