// Decides which of the positions that have passed the filter are matches of a longer pattern. Comparing each
// with the whole pattern would take the text's length times the pattern's, so a warp follows the two-way
// algorithm of Crochemore and Perrin, 512 bytes to a comparison. The pattern is cut at a critical position,
// and its right part is compared first. A difference after k bytes rules out the next k positions, and so no
// byte of the text is compared more than twice.
//
// The right part is continued in the pattern's period. However far the text agrees with that, it has a match
// at every period and at no other place, so one comparison decides a whole run such as aaaa...
#pragma once

#include "filter.cuh"

namespace string_match {

// A place is an offset from the start of the warp's stretch. All lanes hold the same state.
class TwoWaySearch {
 public:
  __device__ TwoWaySearch(Bytes text, const Needle& needle, std::int64_t origin)
      : text_(text), needle_(needle), origin_(origin) {}

  // Takes the chunks in order. `own` is the place of this lane's first bit.
  __device__ Bits confirm(Bits candidates, int own) {
    Bits matches = bits_of_run(own);
    for (;;) {
      candidates &= ~bits_below(undecided_ - own);
      const unsigned holders = __ballot_sync(all_lanes, candidates != 0);
      if (holders == 0) return matches;
      const int first = own + static_cast<int>(lowest_bit(candidates));
      if (finds_run_at(of_lane(first, lowest_bit(holders)))) matches |= bits_of_run(own);
    }
  }

 private:
  __device__ bool finds_run_at(int place) {
    const std::size_t position = origin_ + place;
    const std::size_t needed = needle_.stretch_bytes - place + needle_.length - 1;
    const int end =
        first_difference(position, needle_.critical, static_cast<int>(min(text_.size() - position, needed)));
    undecided_ = place + end - needle_.critical + 1;
    if (end < needle_.length) return false;

    // The left part is shorter than a period, so only the run's first match has one that is still unseen.
    const bool has_left_part = first_difference(position, 0, needle_.critical) == needle_.critical;
    run_first_ = has_left_part ? place : place + needle_.period;
    run_last_ = place + (end - needle_.length) / needle_.period * needle_.period;
    undecided_ = max(undecided_, run_last_ + needle_.period);
    return true;
  }

  __device__ Bits bits_of_run(int own) const {
    if (run_last_ < own) return 0;
    const int ahead = run_first_ - own;
    const int first = ahead >= 0 ? ahead : (ahead + 1) % needle_.period + needle_.period - 1;
    return first < static_cast<int>(lane_positions)
               ? needle_.periods << first & bits_below(run_last_ - own + 1)
               : 0;
  }

  // The first index from `begin` on at which the pattern differs from the text at `position`, or else `end`.
  __device__ int first_difference(std::size_t position, int begin, int end) const {
    constexpr int each = vector_bytes;
    const int shift = static_cast<int>(position % each);
    const uint4* copy = needle_.copies + shift * needle_.copy_vectors;
    for (int vector = (begin + shift) / each + static_cast<int>(lane_index());; vector += lanes) {
      const int index = vector * each - shift;
      unsigned stops = 1;
      if (index < end) {
        const uint4 found = load_anywhere(text_, position + index);
        const uint4 wanted = __ldg(copy + vector);
        const unsigned equal =
            zero_bytes({found.x ^ wanted.x, found.y ^ wanted.y, found.z ^ wanted.z, found.w ^ wanted.w});
        stops = ~equal & 0xFFFF & 0xFFFFU << max(begin - index, 0);
      }
      if (const unsigned holders = __ballot_sync(all_lanes, stops != 0)) {
        const int stop = index + static_cast<int>(lowest_bit(stops));
        return min(of_lane(stop, lowest_bit(holders)), end);
      }
    }
  }

  Bytes text_;
  const Needle& needle_;
  std::int64_t origin_;
  int undecided_ = 0;                  // All places below this one are decided.
  int run_first_ = 0, run_last_ = -1;  // The latest run's first match and its last.
};

}  // namespace string_match
