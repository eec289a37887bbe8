// The tuned search's first kernel: one pass over the text that sets a bit for each match.
//
// A filter tests a few bytes of the pattern at 16 positions a lane, four positions an instruction. If the
// pattern is longer than the filter, the whole warp then looks at the few positions that passed.
#pragma once

#include "marks.cuh"

namespace string_match {

// Fewer bytes pass too much of a four-letter text, and more cost instructions for nothing.
constexpr unsigned widest_filter = 7;

struct Needle {
  unsigned filter[widest_filter];  // The pattern's bytes from the marks' offset, each four times in a word.
  unsigned length;
  unsigned period;
  const Byte* repeated;  // The pattern, continued in its period for another row.
};

// Past the end of the text there are zeros.
__device__ inline uint4 load_near_end(Bytes text, std::size_t first) {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
#pragma unroll 1
  for (unsigned i = 0; i < lane_bytes && first + i < text.size(); ++i) {
    (i < 8 ? low : high) |= std::uint64_t{text[first + i]} << (i % 8 * 8);
  }
  return {static_cast<unsigned>(low), static_cast<unsigned>(low >> 32), static_cast<unsigned>(high),
          static_cast<unsigned>(high >> 32)};
}

// The bits of a lane's positions at which the filter's bytes start. `words` has the lane's bytes and 8 more.
template <unsigned width>
__device__ unsigned apply_filter(const unsigned (&words)[6], const Needle& needle) {
  // A byte of `differs` is zero where the filter matches.
  unsigned differs[4] = {};
  unsigned any = 0;
#pragma unroll
  for (unsigned w = 0; w < 4; ++w) {
#pragma unroll
    for (unsigned k = 0; k < width; ++k) {
      const unsigned at = w + k / 4;
      differs[w] |=
          (k % 4 == 0 ? words[at] : __funnelshift_r(words[at], words[at + 1], k % 4 * 8)) ^ needle.filter[k];
    }
    any |= (differs[w] - 0x01010101) & ~differs[w];
  }
  if (!__any_sync(all_lanes, (any & 0x80808080) != 0)) return 0;

  // The top bit of each zero byte, which a multiplication gathers into the top four bits.
  unsigned bits = 0;
#pragma unroll
  for (int w = 3; w >= 0; --w) {
    const unsigned zeros = ~(((differs[w] & 0x7F7F7F7F) + 0x7F7F7F7F) | differs[w]) & 0x80808080;
    bits = __funnelshift_l(zeros * 0x00204081, bits, 4);
  }
  return bits;
}

// The bits of this lane that stand for the row's positions below `end`.
__device__ inline unsigned bits_below(std::int64_t end) {
  const std::int64_t own = end - lane_index() * lane_bytes;
  return own >= lane_bytes ? 0xFFFF : own <= 0 ? 0 : (1U << own) - 1;
}

// For how many bytes, up to `limit`, two texts agree.
__device__ inline unsigned agreement(const Byte* text, const Byte* pattern, unsigned limit) {
  for (unsigned first = 0;; first += lanes) {
    const unsigned i = first + lane_index();
    const unsigned stops = __ballot_sync(all_lanes, i >= limit || text[i] != pattern[i]);
    if (stops != 0) return first + __ffs(static_cast<int>(stops)) - 1;
  }
}

// Keeps the candidates of a row that are matches. `row_start` is the position of the row's first bit.
//
// The first candidate is compared with the pattern continued in its period. However far they agree, within
// that run a match can only start a whole number of periods on. So one comparison decides all candidates in
// the run, and a text such as aaaa... costs one comparison a row.
__device__ inline unsigned confirm(unsigned candidates, Bytes text, std::int64_t row_start,
                                   const Needle& needle, unsigned width) {
  unsigned matches = 0;
  while (const unsigned holders = __ballot_sync(all_lanes, candidates != 0)) {
    const unsigned own_first = lane_index() * lane_bytes + __ffs(static_cast<int>(candidates)) - 1;
    const unsigned first = __shfl_sync(all_lanes, own_first, __ffs(static_cast<int>(holders)) - 1);
    const std::size_t position = row_start + first;
    const std::size_t limit = min(text.size() - position, std::size_t{row_bytes - first + needle.length});
    const unsigned run = agreement(&text[position], needle.repeated, static_cast<unsigned>(limit));

    unsigned fitting = candidates & bits_below(std::int64_t{first} + run - needle.length + 1);
    // A filter that covers a whole period has passed only the right phase.
    for (unsigned rest = needle.period > width ? fitting : 0; rest != 0; rest &= rest - 1) {
      const unsigned bit = __ffs(static_cast<int>(rest)) - 1;
      const unsigned distance = lane_index() * lane_bytes + bit - first;
      if (distance != 0 && distance % needle.period != 0) fitting &= ~(1U << bit);
    }
    matches |= fitting;
    candidates &= ~bits_below(first + (run > needle.period ? run - needle.period : 0) + 1);
  }
  return matches;
}

template <unsigned width>
__global__ void mark_matches(Job job, Needle needle, Marks marks) {
  const std::size_t chunk = warpsweep::thread_index() / lanes;
  if (chunk >= marks.chunks) return;
  const std::size_t start = chunk * chunk_bytes;
  const unsigned lane = lane_index();
  const bool inside = start + chunk_bytes + lane_bytes <= job.text.size();

  // All loads first. Lane 0 also fetches what follows the chunk.
  uint4 bytes[rows + 1] = {};
#pragma unroll
  for (unsigned row = 0; row <= rows; ++row) {
    const std::size_t first = start + row * row_bytes + lane * lane_bytes;
    if (row == rows && lane != 0) continue;
    bytes[row] =
        inside ? __ldg(reinterpret_cast<const uint4*>(&job.text[first])) : load_near_end(job.text, first);
  }

  // A lane needs the start of the next lane's bytes, and the last lane that of the next row.
  std::uint64_t bits = 0;
#pragma unroll
  for (unsigned row = 0; row < rows; ++row) {
    const uint4 own = bytes[row];
    const uint4 offered = lane == 0 ? bytes[row + 1] : own;
    const int next = static_cast<int>((lane + 1) % lanes);
    const unsigned words[6] = {own.x,
                               own.y,
                               own.z,
                               own.w,
                               width > 1 ? __shfl_sync(all_lanes, offered.x, next) : 0,
                               width > 5 ? __shfl_sync(all_lanes, offered.y, next) : 0};
    bits |= std::uint64_t{apply_filter<width>(words, needle)} << (row * lane_bytes);
  }

  unsigned count = 0;
  if (__any_sync(all_lanes, bits != 0)) {
    if (needle.length > width || !inside) {
      const std::uint64_t candidates = bits;
      bits = 0;
#pragma unroll 1
      for (unsigned row = 0; row < rows; ++row) {
        const auto row_start = static_cast<std::int64_t>(start + row * row_bytes) - marks.offset;
        const unsigned in_text = row_start < 0 ? 0xFFFF & ~bits_below(-row_start) : 0xFFFF;
        const unsigned own =
            static_cast<unsigned>(candidates >> (row * lane_bytes)) & in_text &
            (inside ? 0xFFFF : bits_below(static_cast<std::int64_t>(job.starts()) - row_start));
        bits |= std::uint64_t{confirm(own, job.text, row_start, needle, width)} << (row * lane_bytes);
      }
    }
    count = sum_of_warp(__popcll(bits));
    if (count != 0 && lane == 0) atomicAdd(&marks.group_counts[chunk >> marks.group_shift], count);
  }

  if (count > 1) marks.bits[chunk * lanes + lane] = bits;
  if (count != 1 && lane == 0) marks.summaries[chunk] = static_cast<std::uint16_t>(count);
  if (count == 1 && bits != 0) {
    const unsigned bit = __ffsll(static_cast<long long>(bits)) - 1;
    const unsigned place = bit / lane_bytes * row_bytes + lane * lane_bytes + bit % lane_bytes;
    marks.summaries[chunk] = static_cast<std::uint16_t>(lone_match | place);
  }
}

}  // namespace string_match
