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
  // Streaming stores leave L2 to the input, which is read twice.
#pragma unroll
  for (unsigned v = 0; v < pieces_a_thread; ++v) {
    const Byte* near = window + offset_of(v);
    __stcs(reinterpret_cast<Piece*>(out + first + offset_of(v)),
           Piece{gather_word(near, own[v].x), gather_word(near + 4, own[v].y)});
  }
}

enum class Direction : std::uint8_t { forwards, both_ways };

// With a far key, tiles taken in order read the input twice: as their own bytes, and much later as a window.
// One tile's window is the own bytes of the tile `step` on, so following such chains lets L2 serve the second
// read. The chains of a whole run of tiles advance together, since a window also reaches into the next tile,
// and since memory is fastest when it is read in order.
std::vector<unsigned> chained_order(unsigned tiles, unsigned step, unsigned run_tiles, Direction direction) {
  std::vector<unsigned> order;
  std::vector<bool> taken(tiles);
  // A chain ends where half of its run has been taken already, since it would go on as a thin sliver.
  const auto take_run = [&](unsigned first, unsigned length) {
    std::vector<unsigned> run;
    for (unsigned i = 0; i < length; ++i) {
      if (!taken[(first + i) % tiles]) run.push_back((first + i) % tiles);
    }
    if (2 * run.size() <= length) return false;
    for (const unsigned tile : run) taken[tile] = true;
    order.insert(order.end(), run.begin(), run.end());
    return true;
  };
  for (unsigned start = 0; start < tiles; ++start) {
    unsigned length = 0;
    while (length < run_tiles && start + length < tiles && !taken[start + length]) ++length;
    bool goes_forwards = take_run(start, length);
    bool goes_backwards = goes_forwards && direction == Direction::both_ways;
    for (unsigned ahead = start, behind = start; goes_forwards || goes_backwards;) {
      ahead = (ahead + step) % tiles;
      behind = (behind + tiles - step) % tiles;
      goes_forwards = goes_forwards && take_run(ahead, length);
      goes_backwards = goes_backwards && take_run(behind, length);
    }
  }
  return order;
}

// With a key near a simple fraction of the size, a chain soon comes back to within `near` tiles of its start,
// and so makes a ring. Returns the ring's number of steps, or 0 if there is no such ring.
unsigned ring_steps(unsigned tiles, unsigned step, unsigned near) {
  constexpr unsigned most_steps = 32;
  for (unsigned steps = 2; steps <= most_steps; ++steps) {
    const std::size_t ahead = std::size_t{steps} * step % tiles;
    if (ahead < near || tiles - ahead < near) return steps;
  }
  return 0;
}

// Runs are as long as L2 allows. A ring of a few short runs fits into it whole. A longer ring's start would
// have left it when the chain comes back, so that ring is followed both ways at once, until its ends meet.
std::vector<unsigned> tile_order(unsigned tiles, std::size_t tile, std::size_t shift) {
  const auto tiles_in = [&](std::size_t mebibytes) {
    return static_cast<unsigned>(divide_up(mebibytes << 20, tile));
  };
  const auto step = static_cast<unsigned>(shift / tile);
  const unsigned ring = ring_steps(tiles, step, tiles_in(2));
  if (ring == 0) return chained_order(tiles, step, tiles_in(3), Direction::forwards);
  if (ring <= 5) return chained_order(tiles, step, tiles_in(1), Direction::forwards);
  return chained_order(tiles, step, tiles_in(2), Direction::both_ways);
}

warpsweep::Launch prepare_tuned(const Gpu& at, Span<const Byte> in, Span<Byte> out, std::size_t key) {
  constexpr std::size_t near_bytes = 4 << 20;  // Up to this shift, L2 serves tiles that are taken in order.
  const std::size_t shift = key % in.size();
  const std::size_t tile = tile_bytes(at.block.x);
  const unsigned tiles = Gpu::grid_of(divide_up(in.size(), tile)).x;

  Span<unsigned> order;
  if (std::min(shift, in.size() - shift) > near_bytes) {
    order = at.scratch<unsigned>(tiles);
    warpsweep::check(cudaMemcpy(order.data(), tile_order(tiles, tile, shift).data(), order.size_bytes(),
                                cudaMemcpyHostToDevice));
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
