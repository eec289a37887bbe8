// out[i] = in[(i + key + in[i]) mod size]: a gather whose addresses follow the data, but only within 256
// bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>
#include <warpsweep/plugin.hpp>

namespace mangle {

using Byte = std::uint8_t;

struct Job {
  const Byte* in;
  Byte* out;
  std::size_t size;
  std::size_t shift;  // The key modulo the size.

  __host__ __device__ std::size_t shifted(std::size_t i) const {
    return i + shift - (i + shift >= size ? size : 0);
  }
  // Only the few reads that pass the end of the text need a division.
  __host__ __device__ Byte mangled(std::size_t i) const {
    const std::size_t from = shifted(i) + in[i];
    return in[from < size ? from : from % size];
  }
};

// ---- Chains, which the tuned variant follows ----
//
// All that a tile of the output can read is one window of the input, `shift` further on. Those bytes are also
// the own bytes of the tile that lies there, whose window lies as far on again. A block that follows such a
// chain of tiles loads each stretch of the input once, and uses it twice: as a window, and as a tile's own
// bytes.

constexpr unsigned reach = 255;       // How far a byte can move its own read.
constexpr unsigned line_bytes = 256;  // No two tiles write parts of one such line.
// A tile's ends are moved down to lines. Its stretch is its own bytes and these margins, which together hold
// the window of the tile before, wherever the two lie in their lines.
constexpr unsigned margin_before = line_bytes, margin_after = line_bytes + reach + 1;

__host__ __device__ constexpr std::size_t line_of(std::size_t i) { return i - i % line_bytes; }

// One block's work. With no `tiles`, it is just these bytes, which lie too near an end to be staged.
struct alignas(16) Chain {
  std::size_t first;
  unsigned bytes, tiles;
};

struct ChainShape {
  unsigned most_tiles, most_tile_bytes, most_unstaged_bytes;
};

struct Plan {
  std::vector<Chain> chains;
  unsigned stretch_bytes, shared_bytes;
};

// Chains that write each byte of the output once, in an order in which L2 serves what two of them share.
Plan plan_chains(const Job& job, ChainShape shape);

warpsweep::Launch prepare_tuned(const warpsweep::Gpu& at, const Job& job);

}  // namespace mangle
