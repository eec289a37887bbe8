// What the tuned search's first kernel leaves for its second.
#pragma once

#include "chunks.cuh"
#include "launches.cuh"

namespace string_match {

// A chunk's summary is its number of matches or, if it has just one, this flag and the place of that one.
// Most chunks of a real text then need nothing more.
constexpr unsigned lone_match = 0x8000;

// A chunk with several matches has a record, which lists up to so many places, and else holds its bits.
constexpr unsigned max_listed = 64;

// Records are stored in four planes, each with one piece of every record. Short lists then lie side by side,
// which DRAM serves faster than the starts of whole records.
constexpr unsigned piece_bytes = 64;
constexpr unsigned piece_places = piece_bytes / sizeof(std::uint16_t),
                   piece_words = piece_bytes / sizeof(Bits);

// The matches are also counted for each group of chunks. Atomics on one cache line take turns, which would
// set the speed once most chunks have a match. So a group's count has several parts, and neither they nor the
// counts of neighbouring groups share a line.
constexpr unsigned count_parts = 4, count_banks = 2, bank_groups = 256;
constexpr unsigned max_groups = count_banks * bank_groups;

struct Marks {
  unsigned chunks;
  unsigned group_shift;  // A group is 2^group_shift chunks.
  unsigned offset;       // A marked byte lies this far into its match.
  Bits* records;
  // These two start at zero, so a chunk without matches writes nothing.
  unsigned* group_counts;
  std::uint16_t* summaries;

  // The position of the match that a chunk's first place stands for.
  __device__ Position start_of(std::size_t chunk) const { return chunk * chunk_bytes - offset; }
  __device__ Bits& word(std::size_t chunk, unsigned i) const {
    return records[(std::size_t{i / piece_words} * chunks + chunk) * piece_words + i % piece_words];
  }
  // One piece of a chunk's list. The next chunk's follows it.
  __device__ const std::uint16_t* places(std::size_t chunk, unsigned piece) const {
    return reinterpret_cast<const std::uint16_t*>(&word(chunk, piece * piece_words));
  }
  __device__ unsigned& count_part(unsigned group, unsigned part) const {
    return group_counts[part * max_groups + group % count_banks * bank_groups + group / count_banks];
  }
  __device__ unsigned count_of(unsigned group) const {
    unsigned count = 0;
#pragma unroll
    for (unsigned part = 0; part < count_parts; ++part) count += count_part(group, part);
    return count;
  }
};

}  // namespace string_match
