// Turns a chunk's bits into positions. Each lane puts the places of its own bits into shared memory, and then
// the warp writes them out, in aligned pieces of 256 bytes. So the work follows the matches, and not the
// positions.
#pragma once

#include "chunks.cuh"

namespace string_match {

// Half a chunk's places. With room for all, shared memory would limit the number of warps.
union Staging {
  static constexpr unsigned capacity = chunk_bytes / 2;

  // Where all positions match, the lanes write 64 places apart, which would be in one bank.
  __device__ std::uint16_t& operator[](unsigned slot) { return places[slot ^ (slot >> 5 & 62)]; }

  std::uint16_t places[capacity];
  Record record;
};

// Writes the first `count` staged places as positions after `start`.
__device__ inline void write_staged(Staging& staging, unsigned count, Position start, Position* out) {
  const auto late = static_cast<int>(reinterpret_cast<std::uintptr_t>(out) / sizeof(Position) % lanes);
  __syncwarp();
#pragma unroll 4
  for (int i = static_cast<int>(lane_index()) - late; i < static_cast<int>(count); i += lanes) {
    if (i >= 0) out[i] = start + staging[i];
  }
}

// `start` is the position that the chunk's first bit stands for.
__device__ inline void write_positions(Bits bits, Position start, Position* out, Staging& staging) {
  const unsigned end = sum_up_to_own_lane(__popcll(bits));
  const unsigned lanes_at_once = of_lane(end, lanes - 1) <= Staging::capacity ? lanes : lanes / 2;
#pragma unroll 1
  for (unsigned first = 0, done = 0; first < lanes; first += lanes_at_once) {
    const unsigned count = of_lane(end, first + lanes_at_once - 1) - done;
    unsigned slot = end - done;
    __syncwarp();
    visit_places_backwards(lane_index() - first < lanes_at_once ? bits : 0,
                           [&](std::uint16_t place) { staging[--slot] = place; });
    write_staged(staging, count, start, out);
    out += count;
    done += count;
  }
}

}  // namespace string_match
