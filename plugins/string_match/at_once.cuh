// The tuned search of a text so short that the GPU can hold a warp for every chunk. The bits then stay in
// registers while the blocks wait for each other, and one launch does the work of three.
#pragma once

#include "chunk_search.cuh"
#include "launches.cuh"
#include "positions.cuh"

namespace string_match {

// Returns the number of matches in the chunks before this warp's, which has `count`.
__device__ inline unsigned matches_before_warp(unsigned count, unsigned* block_counts) {
  __shared__ unsigned warp_counts[lanes], warp_parts[lanes];
  const unsigned warps = blockDim.x / lanes;
  const auto sum_of_first = [](const unsigned* values, unsigned first) {
    return sum_of_lanes(lane_index() < first ? values[lane_index()] : 0);
  };
  if (lane_index() == 0) warp_counts[warp_index()] = count;
  __syncthreads();
  const unsigned in_block = sum_of_first(warp_counts, warp_index());
  if (gridDim.x == 1) return in_block;

  if (threadIdx.x == blockDim.x - 1) block_counts[blockIdx.x] = in_block + count;
  wait_for_all_blocks();
  unsigned part = 0;
  for (unsigned block = threadIdx.x; block < blockIdx.x; block += blockDim.x) part += block_counts[block];
  part = sum_of_lanes(part);
  if (lane_index() == 0) warp_parts[warp_index()] = part;
  __syncthreads();
  return sum_of_first(warp_parts, warps) + in_block;
}

// The kernel needs a Staging of shared memory for each warp.
template <unsigned width, Pattern pattern>
__global__ void search_at_once(const __grid_constant__ Job job, const __grid_constant__ Query query,
                               unsigned* block_counts) {
  extern __shared__ Staging stagings[];
  Staging& shared = stagings[warp_index()];
  const unsigned chunk = blockIdx.x * (blockDim.x / lanes) + warp_index();
  ChunkSearch<width, pattern> search(job, query, chunk, shared.record);
  const Bits matches = chunk < query.chunks ? search.matches_in(chunk) : 0;

  const unsigned count = sum_of_lanes(__popcll(matches));
  const unsigned before = matches_before_warp(count, block_counts);
  if (chunk + 1 == query.chunks && lane_index() == 0) *job.count = before + count;
  if (count != 0 && before + count <= job.positions.size())
    write_positions(matches, search.start_of(chunk), job.positions.data() + before, shared);
}

}  // namespace string_match
