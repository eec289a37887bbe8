// The tuned search of a text so short that the GPU can hold a warp for every chunk. The bits then stay in
// registers while the blocks wait for each other, and one launch does the work of three.
#pragma once

#include "chunk_search.cuh"
#include "counts.cuh"
#include "positions.cuh"

namespace string_match {

// The kernel needs a Staging of shared memory for each warp.
template <unsigned width, Pattern pattern>
__global__ void search_at_once(const __grid_constant__ Job job, const __grid_constant__ Query query,
                               unsigned* block_counts) {
  extern __shared__ Staging stagings[];
  __shared__ MatchCounts counts;
  counts.begin();
  Staging& shared = stagings[warp_index()];
  const unsigned chunk = blockIdx.x * (blockDim.x / lanes) + warp_index();
  ChunkSearch<width, pattern> search(job, query, chunk, shared.record);
  const Bits matches = chunk < query.chunks ? search.matches_in(chunk) : 0;

  const unsigned count = sum_of_lanes(__popcll(matches));
  const unsigned before = counts.before_warp(count, block_counts);
  if (chunk + 1 == query.chunks && lane_index() == 0) *job.count = before + count;
  if (count != 0 && before + count <= job.positions.size())
    write_positions(matches, search.start_of(chunk), job.positions.data() + before, shared);
}

}  // namespace string_match
