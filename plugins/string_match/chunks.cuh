// The tuned search gives each warp a chunk of the text, and each lane a bit for each of 64 positions.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cub/warp/warp_scan.cuh>

#include "job.hpp"

namespace string_match {

constexpr unsigned lanes = 32;
constexpr unsigned all_lanes = 0xFFFFFFFF;

using Bits = std::uint64_t;
constexpr unsigned lane_positions = 64;
constexpr unsigned chunk_bytes = lanes * lane_positions;

// So that loads are coalesced, a warp reads its chunk in four rows, and a lane has 16 bytes of each row.
constexpr unsigned vector_bytes = sizeof(uint4);
constexpr unsigned row_bytes = lanes * vector_bytes;
constexpr unsigned rows = chunk_bytes / row_bytes;

// A chunk's matches, either as bits or as a list of places. A place is an offset within the chunk.
union Record {
  Bits bits[lanes];
  std::uint16_t places[rows * lanes];
};

__device__ inline unsigned lane_index() { return threadIdx.x % lanes; }
__device__ inline unsigned warp_index() { return threadIdx.x / lanes; }

template <class T>
__device__ T of_lane(T value, unsigned lane) {
  return __shfl_sync(all_lanes, value, static_cast<int>(lane));
}

__device__ inline unsigned sum_of_lanes(unsigned value) {
  namespace groups = cooperative_groups;
  return groups::reduce(groups::tiled_partition<lanes>(groups::this_thread_block()), value,
                        groups::plus<unsigned>());
}

__device__ inline unsigned sum_up_to_own_lane(unsigned value) {
  cub::WarpScan<unsigned>::TempStorage unused;  // A scan of a whole warp works in registers.
  cub::WarpScan<unsigned>(unused).InclusiveSum(value, value);
  return value;
}

__device__ inline unsigned lowest_bit(unsigned bits) { return __ffs(static_cast<int>(bits)) - 1; }
__device__ inline unsigned lowest_bit(Bits bits) { return __ffsll(static_cast<long long>(bits)) - 1; }

// The lowest `count` bits. The count may be negative, or above 64.
__device__ inline Bits bits_below(std::int64_t count) {
  return count >= lane_positions ? ~Bits{0} : count <= 0 ? 0 : (Bits{1} << count) - 1;
}

// Calls `visit(place)` for this lane's set bits, from the last to the first. A word's highest bit takes one
// instruction to find, and its lowest takes two.
template <class Visit>
__device__ void visit_places_backwards(Bits bits, const Visit& visit) {
#pragma unroll
  for (int half = 32; half >= 0; half -= 32) {
#pragma unroll 1
    for (auto word = static_cast<unsigned>(bits >> half); word != 0;) {
      const unsigned bit = 31 - __clz(static_cast<int>(word));
      word ^= 1U << bit;
      visit(static_cast<std::uint16_t>(lane_index() * lane_positions + half + bit));
    }
  }
}

}  // namespace string_match
