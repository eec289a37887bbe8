// Finds the matches in a chunk. Most chunks end at the filter, and a short pattern needs nothing more.
#pragma once

#include "two_way.cuh"

namespace string_match {

// Compares 16 bytes at a time. The text is in L1, since the warp has just read it.
__device__ inline bool has_pattern_at(const Byte* text, std::size_t position, const Words& pattern) {
  const unsigned* words = reinterpret_cast<const unsigned*>(text) + position / 4;
  const unsigned shift = static_cast<unsigned>(position) * 8;
  unsigned low = __ldg(words), differs = 0;
#pragma unroll
  for (unsigned i = 0; i < longest_for_a_lane / 4; ++i) {
    const unsigned high = __ldg(words + i + 1);
    differs |= (__funnelshift_r(low, high, shift) ^ pattern.words[i]) & pattern.masks[i];
    if (i % 4 == 3 && (differs != 0 || i >= pattern.last)) break;
    low = high;
  }
  return differs == 0;
}

enum class Pattern : std::uint8_t { fits_filter, fits_chunk, longer };

// A warp takes a stretch of the text, a chunk at a time. That is one chunk, unless the pattern is longer.
template <unsigned width, Pattern pattern>
class ChunkSearch {
 public:
  __device__ ChunkSearch(const Job& job, const Query& query, unsigned first_chunk, Record& shared)
      : job_(job),
        query_(query),
        first_chunk_(first_chunk),
        shared_(shared),
        two_way_(job.text, query.needle, start_of(first_chunk)) {}

  // The position of the match that a chunk's first bit stands for.
  __device__ std::int64_t start_of(unsigned chunk) const {
    return std::int64_t{chunk} * chunk_bytes - query_.filter.offset;
  }

  // This lane's 64 bits.
  __device__ Bits matches_in(unsigned chunk) {
    const bool is_at_an_end = query_.is_at_an_end(chunk);
    // Loading the chunk again from L1 costs less than keeping it in registers.
    const auto load = [&] { return load_chunk(job_.text, chunk, is_at_an_end); };
    Bits passed = ~Bits{0};
    if (pattern == Pattern::fits_filter || !query_.filter.has_weak_hash) {
      passed = filter_chunk<width>(load(), query_.filter);
      if (!__any_sync(all_lanes, passed != 0)) return 0;
    }

    bool by_lanes = false;
    if constexpr (pattern != Pattern::fits_filter) {
      // Where confirming would be slow, filter exactly.
      constexpr unsigned many = 256;
      unsigned candidates = sum_of_lanes(__popcll(passed));
      if (candidates >= min(query_.words.crowd, many)) {
        passed &= filter_ends(load(), query_.filter);
        candidates = sum_of_lanes(__popcll(passed));
        if (candidates == 0) return 0;
      }
      by_lanes = pattern == Pattern::fits_chunk && !is_at_an_end && candidates < query_.words.crowd;
    }
    Bits bits = in_text_order(passed, shared_);
    if (by_lanes) return confirmed_by_lanes(bits, chunk);
    if (is_at_an_end) bits &= inside_the_text(chunk);
    if (pattern == Pattern::fits_filter) return bits;
    return two_way_.confirm(
        bits, static_cast<int>((chunk - first_chunk_) * chunk_bytes + lane_index() * lane_positions));
  }

 private:
  // The positions at which the pattern does not stick out of the text.
  __device__ Bits inside_the_text(unsigned chunk) const {
    const std::int64_t own = start_of(chunk) + lane_index() * lane_positions;
    return ~bits_below(-own) & bits_below(static_cast<std::int64_t>(job_.starts()) - own);
  }

  // Each lane compares its own candidates with the pattern.
  __device__ Bits confirmed_by_lanes(Bits candidates, unsigned chunk) const {
    const std::size_t own = start_of(chunk) + lane_index() * lane_positions;
    for (Bits rest = candidates; rest != 0; rest &= rest - 1) {
      const unsigned bit = lowest_bit(rest);
      if (!has_pattern_at(job_.text.data(), own + bit, query_.words)) candidates ^= Bits{1} << bit;
    }
    return candidates;
  }

  const Job& job_;
  const Query& query_;
  unsigned first_chunk_;
  Record& shared_;
  TwoWaySearch two_way_;
};

}  // namespace string_match
