// What the host works out from the pattern for the tuned search.
#pragma once

#include "chunks.cuh"

namespace string_match {

// The filter tests all of a pattern of up to eight bytes. Of a longer one it takes nine, and tests a hash of
// eight of them at each position. Fewer would pass too much of a four-letter text.
constexpr unsigned widest_exact = 8, widest_filter = 9;

// A hash of the first 4 to 8 bytes of two words. The factor's low zeros shift the other bytes out.
__host__ __device__ constexpr unsigned hash_of(unsigned first, unsigned second, unsigned bytes) {
  return first + second * static_cast<unsigned>(std::uint64_t{0x9E3779B1} << 8 * (8 - bytes));
}

struct Filter {
  // The filter's bytes start this far into the pattern, and a match is marked at the first of them.
  unsigned offset;
  unsigned bytes[3];     // The first three bytes, each repeated to fill a word.
  unsigned first, last;  // The first four bytes, and the last four.
  unsigned hashes[2];    // Of all its bytes but the last, and of all but the first.
  bool has_weak_hash;    // If so, the first and last word are tested in its place.
};

// A pattern that is short enough for one lane to compare.
constexpr unsigned longest_for_a_lane = 128;
struct Words {
  unsigned words[longest_for_a_lane / 4], masks[longest_for_a_lane / 4];
  unsigned last;   // The last word that holds any of it.
  unsigned crowd;  // A chunk with at least so many candidates goes to the two-way search.
};

// The pattern as the two-way search needs it.
struct Needle {
  int length, period, critical;
  int stretch_bytes;  // The positions that one warp decides: whole chunks, and no fewer than `length`.
  Bits periods;       // The bits at multiples of the period.
  // The pattern, continued in its period for another stretch. Copy s of 16 starts s bytes late, so that one
  // of them is aligned like any place in the text.
  const uint4* copies;
  unsigned copy_vectors;
};

struct Query {
  unsigned chunks;
  unsigned first_inner, inner_chunks;  // These chunks need no checks against the ends of the text.
  Filter filter;
  Words words;
  Needle needle;

  __device__ bool is_at_an_end(unsigned chunk) const { return chunk - first_inner >= inner_chunks; }
};

// `pattern` is on the host.
Query make_query(const warpsweep::Gpu& at, std::size_t text_bytes, Bytes pattern);

}  // namespace string_match
