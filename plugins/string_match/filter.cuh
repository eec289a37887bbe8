// The filter finds the positions of a chunk at which `width` bytes of the pattern may occur. While a row
// comes from an H200's memory, a warp has time for 60 integer instructions, so the filter is built to need
// few.
#pragma once

#include "loads.cuh"
#include "query.cuh"

namespace string_match {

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

// A bit for each of 16 positions that passes. The bits add up in the mantissa of a float, since the units for
// floats have nothing else to do.
template <class Test>
__device__ unsigned bits_where(const Test& passes) {
  float bits = 0x1p23F;
#pragma unroll
  for (unsigned position = 0; position < vector_bytes; ++position) {
    if (passes(position)) bits += static_cast<float>(1U << position);
  }
  return __float_as_uint(bits) & 0xFFFF;
}

// Up to three bytes are tested one by one, each at four positions with one instruction. A wider filter is
// tested as its first word and its last.
template <unsigned width>
__device__ unsigned exact_bits(const Window& window, const Filter& filter) {
  if constexpr (width < 4) {
    unsigned differs[4] = {};
#pragma unroll
    for (unsigned w = 0; w < 4; ++w) {
#pragma unroll
      for (unsigned k = 0; k < width; ++k) differs[w] |= window.word_at(4 * w + k) ^ filter.bytes[k];
    }
    return zero_bytes(differs);
  } else {
    return bits_where([&](unsigned position) {
      return (window.word_at(position) == filter.first) &
             (width == 4 || window.word_at(position + width - 4) == filter.last);
    });
  }
}

// A quicker test, which has false positives. It leaves out one byte, so that it need only look at
// even addresses, and two positions share a hash.
template <unsigned width>
__device__ bool has_the_hash(const Window& window, unsigned position, const Filter& filter) {
  const unsigned even = position + position % 2;
  return hash_of(window.word_at(even), window.word_at(even + 4), width - 1) == filter.hashes[position % 2];
}

template <unsigned width>
__device__ bool has_any_hash(const Window& window, const Filter& filter) {
  bool has_any = false;
#pragma unroll
  for (unsigned position = 0; position < vector_bytes; ++position)
    has_any |= has_the_hash<width>(window, position, filter);
  return __any_sync(all_lanes, has_any);
}

__device__ inline Bits packed(const unsigned (&of_row)[rows]) {
  return Bits{__byte_perm(of_row[2], of_row[3], 0x5410)} << 32 | __byte_perm(of_row[0], of_row[1], 0x5410);
}

// Returns 16 bits for each row. Up to `widest_exact`, they are exact.
template <unsigned width>
__device__ Bits filter_chunk(const LaneText& text, const Filter& filter) {
  unsigned of_row[rows] = {};
  bool is_likely = false;  // Once a row has passed the quick test, it would probably be wasted on the others.
#pragma unroll
  for (unsigned row = 0; row < rows; ++row) {
    const Window window(text, row, width);
    if constexpr (width <= 4) {
      of_row[row] = exact_bits<width>(window, filter);
    } else if constexpr (width > widest_exact) {
      of_row[row] =
          bits_where([&](unsigned position) { return has_the_hash<width>(window, position, filter); });
    } else {
      is_likely = is_likely || has_any_hash<width>(window, filter);
      if (is_likely) of_row[row] = exact_bits<width>(window, filter);
    }
  }
  return packed(of_row);
}

// Tests the widest filter's first and last word exactly. Its hash leaves out one of the two end bytes.
__device__ inline Bits filter_ends(const LaneText& text, const Filter& filter) {
  unsigned of_row[rows];
#pragma unroll
  for (unsigned row = 0; row < rows; ++row)
    of_row[row] = exact_bits<widest_filter>(Window(text, row, widest_filter), filter);
  return packed(of_row);
}

// Gives each lane the bits of 64 consecutive positions. `shared` is the warp's shared memory.
__device__ inline Bits in_text_order(Bits of_rows, Record& shared) {
  __syncwarp();
#pragma unroll
  for (unsigned row = 0; row < rows; ++row)
    shared.places[row * lanes + lane_index()] = static_cast<std::uint16_t>(of_rows >> row * vector_bytes);
  __syncwarp();
  return shared.bits[lane_index()];
}

}  // namespace string_match
