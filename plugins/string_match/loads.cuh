// How a warp reads its chunk.
#pragma once

#include "chunks.cuh"

namespace string_match {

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

__device__ inline LaneText load_chunk(Bytes text, unsigned chunk, bool is_at_an_end) {
  const std::size_t own = std::size_t{chunk} * chunk_bytes + lane_index() * vector_bytes;
  const auto load_with = [&](const auto& load) {
    LaneText loaded{};
#pragma unroll
    for (unsigned row = 0; row <= rows; ++row) {
      if (row < rows || lane_index() == 0) loaded.vectors[row] = load(own + row * row_bytes);
    }
    return loaded;
  };
  if (!is_at_an_end) return load_with([&](std::size_t first) { return load_vector(text, first); });
  return load_with([&](std::size_t first) { return load_anywhere(text, first); });
}

// A lane's 16 bytes of one row, and the 8 that follow them.
struct Window {
  // Those are the next lane's, and for the last lane the next row's.
  __device__ Window(const LaneText& text, unsigned row, unsigned width) {
    const uint4 own = text.vectors[row];
    const uint4 offered = lane_index() == 0 ? text.vectors[row + 1] : own;
    const unsigned next = (lane_index() + 1) % lanes;
    words[0] = own.x, words[1] = own.y, words[2] = own.z, words[3] = own.w;
    words[4] = width > 1 ? of_lane(offered.x, next) : 0;
    words[5] = width > 5 ? of_lane(offered.y, next) : 0;
  }

  __device__ unsigned word_at(unsigned byte) const {
    return byte % 4 == 0 ? words[byte / 4]
                         : __funnelshift_r(words[byte / 4], words[byte / 4 + 1], byte % 4 * 8);
  }

  unsigned words[6];
};

}  // namespace string_match
