// The tuned search's first kernel: one pass over the text that sets a bit for each match.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cub/warp/warp_scan.cuh>

#include "confirm.cuh"

namespace string_match {

__global__ void clear_marks(warpsweep::Span<uint4> vectors) {
  let_next_kernel_start();
  for (std::size_t i = warpsweep::thread_index(); i < vectors.size(); i += warpsweep::thread_count())
    vectors[i] = {};
}

// The places pass through shared memory, so that the record is written in whole pieces. `word` is this lane's
// part of it.
__device__ inline void record_places(Bits matches, unsigned count, Record& shared, Bits& word) {
  cub::WarpScan<unsigned>::TempStorage unused;  // A scan of a whole warp works in registers.
  unsigned slot = 0;
  cub::WarpScan<unsigned>(unused).ExclusiveSum(__popcll(matches), slot);
  __syncwarp();
  for (; matches != 0; matches &= matches - 1)
    shared.places[slot++] = static_cast<std::uint16_t>(lane_index() * lane_positions + lowest_bit(matches));
  __syncwarp();
  if (lane_index() / piece_words * piece_places < count) word = shared.bits[lane_index()];
}

__device__ inline void record_matches(Bits matches, std::size_t chunk, const Marks& marks, Record& shared) {
  namespace groups = cooperative_groups;
  const unsigned count = groups::reduce(groups::tiled_partition<lanes>(groups::this_thread_block()),
                                        static_cast<unsigned>(__popcll(matches)), groups::plus<unsigned>());
  if (count == 0) return;
  wait_for_kernel_before();
  if (lane_index() == 0) {
    if (count > 1) marks.summaries[chunk] = static_cast<std::uint16_t>(count);
    atomicAdd(&marks.group_count(static_cast<unsigned>(chunk >> marks.group_shift)), count);
  }
  if (count > max_listed) {
    marks.word(chunk, lane_index()) = matches;
  } else if (count > 1) {
    record_places(matches, count, shared, marks.word(chunk, lane_index()));
  } else if (matches != 0) {
    marks.summaries[chunk] =
        static_cast<std::uint16_t>(lone_match | (lane_index() * lane_positions + lowest_bit(matches)));
  }
}

enum class Pattern : std::uint8_t { fits_filter, fits_chunk, longer };

// A warp takes a stretch of the text. That is one chunk, unless the pattern is longer than a chunk. The
// kernel needs a Record of shared memory for each warp.
template <unsigned width, Pattern pattern>
__global__ void mark_matches(Job job, Filter filter, const __grid_constant__ Needle needle, Marks marks) {
  extern __shared__ Record of_warps[];
  Record& shared = of_warps[threadIdx.x / lanes];
  const unsigned chunks = pattern == Pattern::longer ? needle.stretch_bytes / chunk_bytes : 1;
  const std::size_t first = warpsweep::thread_index() / lanes * chunks;
  const auto origin = static_cast<std::int64_t>(first * chunk_bytes) - marks.offset;
  TwoWaySearch search(job.text, needle, origin);
  let_next_kernel_start();
  if (first == 0) wait_for_kernel_before();  // So this kernel never ends before the marks are cleared.

  for (unsigned step = 0; step < chunks && first + step < marks.chunks; ++step) {
    const std::size_t chunk = first + step;
    const LaneText text = load_chunk(job.text, chunk * chunk_bytes);

    // Filter. Most chunks end here.
    unsigned passed[rows];
#pragma unroll
    for (unsigned row = 0; row < rows; ++row) passed[row] = filter_row<width>(text, row, filter);
    if (!__any_sync(all_lanes, (passed[0] | passed[1] | passed[2] | passed[3]) != 0)) continue;
    Bits bits = in_text_order(passed, shared);

    // Drop the positions at which the pattern would stick out of the text.
    const auto own = static_cast<int>(step * chunk_bytes + lane_index() * lane_positions);
    const auto starts = static_cast<std::int64_t>(job.starts());
    if (origin < 0 || origin + chunks * chunk_bytes > starts)
      bits &= ~bits_below(-origin - own) & bits_below(starts - origin - own);

    if (pattern != Pattern::fits_filter) bits = search.confirm(bits, own);
    record_matches(bits, chunk, marks, shared);
  }
}

}  // namespace string_match
