// What the tuned search's first kernel leaves for its second.
#pragma once

#include "early_launch.cuh"
#include "job.hpp"

namespace string_match {

constexpr unsigned lanes = 32;
constexpr unsigned all_lanes = 0xFFFFFFFF;

// A warp takes the text a chunk at a time. Each lane has a bit for each of 64 consecutive positions.
using Bits = std::uint64_t;
constexpr unsigned lane_positions = 64;
constexpr unsigned chunk_bytes = lanes * lane_positions;

// A chunk's summary is its number of matches or, if it has just one, this flag and the place of that one.
// Most chunks of a real text then need nothing more.
constexpr unsigned lone_match = 0x8000;

// A chunk with several matches has a record. That lists their places if they fit, and else holds its bits.
constexpr unsigned max_listed = 128;
union Record {
  std::uint16_t places[max_listed];
  Bits bits[lanes];
};

// Records are stored in four planes, each with one piece of every record. Short lists then lie side by side,
// which DRAM serves faster than the starts of whole records.
constexpr unsigned piece_bytes = 64;
constexpr unsigned piece_places = piece_bytes / sizeof(std::uint16_t),
                   piece_words = piece_bytes / sizeof(Bits);

// The matches are also counted for each group of chunks. Atomics on one cache line take turns, so the counts
// of neighbouring groups lie in different banks.
constexpr unsigned count_banks = 4, bank_groups = 256;
constexpr unsigned max_groups = count_banks * bank_groups;

struct Marks {
  std::size_t chunks;
  unsigned group_shift;  // A group is 2^group_shift chunks.
  unsigned offset;       // A marked byte lies this far into its match.
  Bits* records;
  // These two start at zero, so a chunk without matches writes nothing.
  unsigned* group_counts;
  std::uint16_t* summaries;

  __device__ Bits& word(std::size_t chunk, unsigned i) const {
    return records[(i / piece_words * chunks + chunk) * piece_words + i % piece_words];
  }
  __device__ unsigned place(std::size_t chunk, unsigned i) const {
    return reinterpret_cast<const std::uint16_t*>(
        &word(chunk, i / piece_places * piece_words))[i % piece_places];
  }
  __device__ unsigned& group_count(unsigned group) const {
    return group_counts[group % count_banks * bank_groups + group / count_banks];
  }
};

__device__ inline unsigned lane_index() { return threadIdx.x % lanes; }
template <class T>
__device__ T of_lane(T value, unsigned lane) {
  return __shfl_sync(all_lanes, value, static_cast<int>(lane));
}
__device__ inline unsigned lowest_bit(unsigned bits) { return __ffs(static_cast<int>(bits)) - 1; }
__device__ inline unsigned lowest_bit(Bits bits) { return __ffsll(static_cast<long long>(bits)) - 1; }

// The lowest `count` bits. The count may be negative, or above 64.
__device__ inline Bits bits_below(std::int64_t count) {
  return count >= lane_positions ? ~Bits{0} : count <= 0 ? 0 : (Bits{1} << count) - 1;
}

}  // namespace string_match
