// The tuned search's first kernel: one pass over the text that sets a bit for each match.
#pragma once

#include "chunk_search.cuh"
#include "marks.cuh"

namespace string_match {

__global__ void clear_marks(warpsweep::Span<uint4> vectors) {
  let_next_kernel_start();
  for (std::size_t i = warpsweep::thread_index(); i < vectors.size(); i += warpsweep::thread_count())
    vectors[i] = {};
}

// The places pass through shared memory, so that the record is written in whole pieces. `word` is this lane's
// part of it.
__device__ inline void record_places(Bits matches, unsigned count, Record& shared, Bits& word) {
  unsigned slot = sum_up_to_own_lane(__popcll(matches));
  __syncwarp();
  visit_places_backwards(matches, [&](std::uint16_t place) { shared.places[--slot] = place; });
  __syncwarp();
  if (lane_index() / piece_words * piece_places < count) word = shared.bits[lane_index()];
}

__device__ inline void record_matches(Bits matches, unsigned chunk, const Marks& marks, Record& shared) {
  const unsigned count = sum_of_lanes(__popcll(matches));
  if (count == 0) return;
  wait_for_kernel_before();
  if (lane_index() == 0) {
    if (count > 1) marks.summaries[chunk] = static_cast<std::uint16_t>(count);
    atomicAdd(&marks.count_part(chunk >> marks.group_shift, chunk % count_parts), count);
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

// The kernel needs a Record of shared memory for each warp.
template <unsigned width, Pattern pattern>
__global__ void mark_matches(const __grid_constant__ Job job, const __grid_constant__ Query query,
                             Marks marks) {
  extern __shared__ Record records[];
  Record& shared = records[warp_index()];
  const unsigned chunks = pattern == Pattern::longer ? query.needle.stretch_bytes / chunk_bytes : 1;
  const unsigned first = (blockIdx.x * (blockDim.x / lanes) + warp_index()) * chunks;
  let_next_kernel_start();
  if (first == 0) wait_for_kernel_before();  // So this kernel never ends before the marks are cleared.

  ChunkSearch<width, pattern> search(job, query, first, shared);
  for (unsigned step = 0; step < chunks && first + step < query.chunks; ++step)
    record_matches(search.matches_in(first + step), first + step, marks, shared);
}

}  // namespace string_match
