// The filter finds the positions of a chunk at which a few bytes of the pattern occur. One instruction tests
// a byte at four positions. So that loads are coalesced, a warp reads its chunk in four rows, and a lane has
// 16 bytes of each row.
#pragma once

#include "marks.cuh"

namespace string_match {

// Fewer bytes pass too much of a four-letter text, and more cost instructions for nothing.
constexpr unsigned widest_filter = 8;
constexpr unsigned vector_bytes = sizeof(uint4);
constexpr unsigned row_bytes = lanes * vector_bytes;
constexpr unsigned rows = chunk_bytes / row_bytes;

struct Filter {
  unsigned bytes[widest_filter];  // Each is four times in its word.
};

// A lane's part of each row. Lane 0 also has the start of the next chunk.
struct LaneText {
  uint4 vectors[rows + 1];
};

__device__ inline uint4 load_vector(Bytes text, std::size_t first) {
  return __ldg(reinterpret_cast<const uint4*>(&text[first]));
}

// Past the end of the text there are zeros.
__device__ inline uint4 load_anywhere(Bytes text, std::size_t first) {
  if (first + vector_bytes <= text.size()) return load_vector(text, first);
  std::uint64_t low = 0;
  std::uint64_t high = 0;
#pragma unroll 1
  for (unsigned i = 0; first + i < text.size(); ++i)
    (i < 8 ? low : high) |= std::uint64_t{text[first + i]} << (i % 8 * 8);
  return {static_cast<unsigned>(low), static_cast<unsigned>(low >> 32), static_cast<unsigned>(high),
          static_cast<unsigned>(high >> 32)};
}

__device__ inline LaneText load_chunk(Bytes text, std::size_t start) {
  const auto load_with = [&](const auto& load) {
    LaneText loaded{};
#pragma unroll
    for (unsigned row = 0; row <= rows; ++row) {
      if (row < rows || lane_index() == 0)
        loaded.vectors[row] = load(start + row * row_bytes + lane_index() * vector_bytes);
    }
    return loaded;
  };
  if (start + chunk_bytes + vector_bytes <= text.size())
    return load_with([&](std::size_t first) { return load_vector(text, first); });
  return load_with([&](std::size_t first) { return load_anywhere(text, first); });
}

// A bit for each of 16 bytes, which is set if the byte is zero. A dot product gathers the top bits of a
// word's bytes.
__device__ inline unsigned zero_bytes(const unsigned (&words)[4]) {
  const auto tops = [&](unsigned w) {
    return ~(((words[w] & 0x7F7F7F7F) + 0x7F7F7F7F) | words[w]) & 0x80808080;
  };
  const auto add_two = [&](unsigned w, unsigned sum) {
    return __dp4a(tops(w + 1), 0x80402010U, __dp4a(tops(w), 0x08040201U, sum));
  };
  return add_two(0, add_two(2, 0) * 256) >> 7;
}

// The bits of a lane's 16 positions in one row.
template <unsigned width>
__device__ unsigned filter_row(const LaneText& text, unsigned row, const Filter& filter) {
  // A lane needs the start of the next lane's bytes, and the last lane that of the next row.
  const uint4 own = text.vectors[row];
  const uint4 offered = lane_index() == 0 ? text.vectors[row + 1] : own;
  const unsigned next = (lane_index() + 1) % lanes;
  const unsigned words[6] = {own.x,
                             own.y,
                             own.z,
                             own.w,
                             width > 1 ? of_lane(offered.x, next) : 0,
                             width > 5 ? of_lane(offered.y, next) : 0};

  // A byte of `differs` is zero where the filter matches. That is rare, so a quicker test comes first.
  unsigned differs[4] = {};
  unsigned any = 0;
#pragma unroll
  for (unsigned w = 0; w < 4; ++w) {
#pragma unroll
    for (unsigned k = 0; k < width; ++k) {
      const unsigned at = w + k / 4;
      differs[w] |=
          (k % 4 == 0 ? words[at] : __funnelshift_r(words[at], words[at + 1], k % 4 * 8)) ^ filter.bytes[k];
    }
    any |= (differs[w] - 0x01010101) & ~differs[w];
  }
  return __any_sync(all_lanes, (any & 0x80808080) != 0) ? zero_bytes(differs) : 0;
}

// Gives each lane the bits of 64 consecutive positions. `shared` is the warp's shared memory.
__device__ inline Bits in_text_order(const unsigned (&of_row)[rows], Record& shared) {
  __syncwarp();
#pragma unroll
  for (unsigned row = 0; row < rows; ++row)
    shared.places[row * lanes + lane_index()] = static_cast<std::uint16_t>(of_row[row]);
  __syncwarp();
  return shared.bits[lane_index()];
}

}  // namespace string_match
