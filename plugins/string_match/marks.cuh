// What the tuned search's first kernel leaves for its second.
#pragma once

#include "job.hpp"

namespace string_match {

// A warp takes a chunk of the text in four rows. In each row a lane has 16 bytes, and a bit for each.
constexpr unsigned lanes = 32;
constexpr unsigned all_lanes = 0xFFFFFFFF;
constexpr unsigned lane_bytes = 16;
constexpr unsigned row_bytes = lanes * lane_bytes;
constexpr unsigned rows = 4;
constexpr unsigned chunk_bytes = rows * row_bytes;

// A chunk's summary is its number of matches or, if it has just one, this flag and the place of that one.
// Most chunks of a real text then need no bits at all.
constexpr unsigned lone_match = 0x8000;

struct Marks {
  std::size_t chunks;
  unsigned group_shift;  // A group is 2^group_shift chunks.
  unsigned offset;       // A marked byte lies this far into its match.
  std::uint16_t* summaries;
  std::uint64_t* bits;               // For each lane of each chunk with several matches: 16 bits a row.
  unsigned long long* group_counts;  // Must start at zero.
};

__device__ inline unsigned lane_index() { return threadIdx.x % lanes; }

// The sum of `value` over this lane and those below it.
template <class T>
__device__ T sum_through_lane(T value) {
#pragma unroll
  for (unsigned distance = 1; distance < lanes; distance *= 2) {
    const T below = __shfl_up_sync(all_lanes, value, distance);
    if (lane_index() >= distance) value += below;
  }
  return value;
}

template <class T>
__device__ T sum_of_warp(T value) {
#pragma unroll
  for (unsigned distance = 1; distance < lanes; distance *= 2)
    value += __shfl_xor_sync(all_lanes, value, distance);
  return value;
}

}  // namespace string_match
