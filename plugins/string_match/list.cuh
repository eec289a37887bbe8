// The tuned search's second kernel: turns the marks into ascending positions. A block takes a group of
// chunks.
#pragma once

#include "marks.cuh"

namespace string_match {

constexpr unsigned list_warps = 8;
constexpr unsigned list_threads = list_warps * lanes;

struct BlockSums {
  std::uint64_t before;  // Of the threads below this one.
  std::uint64_t total;
};

__device__ inline BlockSums sum_over_block(std::uint64_t value) {
  __shared__ std::uint64_t of_warp[list_warps];
  const unsigned warp = threadIdx.x / lanes;
  const std::uint64_t through = sum_through_lane(value);
  __syncthreads();  // The previous call has been read.
  if (lane_index() == lanes - 1) of_warp[warp] = through;
  __syncthreads();
  BlockSums sums{through - value, 0};
  for (unsigned other = 0; other < list_warps; ++other) {
    sums.before += other < warp ? of_warp[other] : 0;
    sums.total += of_warp[other];
  }
  return sums;
}

// Writes one chunk's positions. They pass through shared memory, so that the stores are coalesced.
__device__ inline void list_chunk(std::uint64_t bits, Position start, Position* out, std::uint16_t* staged) {
  // One scan serves all four rows, each in 16 bits of a word.
  std::uint64_t counts = 0;
#pragma unroll
  for (unsigned row = 0; row < rows; ++row) {
    counts |= static_cast<std::uint64_t>(__popc(static_cast<unsigned>(bits >> (16 * row)) & 0xFFFF))
              << (16 * row);
  }
  const std::uint64_t through = sum_through_lane(counts);
  const std::uint64_t through_rows = __shfl_sync(all_lanes, through, lanes - 1) * 0x0001000100010001;
  const std::uint64_t slots = through - counts + (through_rows << 16);

#pragma unroll
  for (unsigned row = 0; row < rows; ++row) {
    unsigned slot = static_cast<unsigned>(slots >> (16 * row)) & 0xFFFF;
    const unsigned first = row * row_bytes + lane_index() * lane_bytes;
    for (unsigned rest = static_cast<unsigned>(bits >> (16 * row)) & 0xFFFF; rest != 0; rest &= rest - 1) {
      staged[slot++] = static_cast<std::uint16_t>(first + __ffs(static_cast<int>(rest)) - 1);
    }
  }
  __syncwarp();
  for (unsigned i = lane_index(); i < through_rows >> 48; i += lanes) out[i] = start + staged[i];
  __syncwarp();
}

__global__ void __launch_bounds__(list_threads) list_positions(Job job, Marks marks) {
  __shared__ std::uint16_t staged[list_warps][chunk_bytes];
  const std::uint64_t own = marks.group_counts[blockIdx.x];
  const bool is_last = blockIdx.x + 1 == gridDim.x;
  if (own == 0 && !is_last) return;

  // Groups are few, so each block adds up those before it.
  std::uint64_t part = 0;
  for (unsigned group = threadIdx.x; group < blockIdx.x; group += list_threads)
    part += marks.group_counts[group];
  std::uint64_t written = sum_over_block(part).total;
  if (is_last && threadIdx.x == 0) *job.count = written + own;
  if (written + own > job.positions.size()) return;

  // A thread looks up where one chunk's positions go. Its warp then takes the chunks with several in turn.
  for (std::size_t done = 0; done >> marks.group_shift == 0; done += list_threads) {
    const std::size_t chunk = (std::size_t{blockIdx.x} << marks.group_shift) + done + threadIdx.x;
    const unsigned summary = chunk < marks.chunks ? marks.summaries[chunk] : 0;
    const unsigned count = summary >= lone_match ? 1 : summary;
    const BlockSums sums = sum_over_block(count);
    if (count == 1)
      job.positions[written + sums.before] = chunk * chunk_bytes + (summary - lone_match) - marks.offset;
    const std::size_t warp_first = chunk - lane_index();
    const auto bits_of_first = [&](unsigned holders) {
      return holders != 0
                 ? marks.bits[(warp_first + __ffs(static_cast<int>(holders)) - 1) * lanes + lane_index()]
                 : 0;
    };
    unsigned holders = __ballot_sync(all_lanes, count > 1);
    for (std::uint64_t bits = bits_of_first(holders); holders != 0;) {
      const int holder = __ffs(static_cast<int>(holders)) - 1;
      holders &= holders - 1;
      const std::uint64_t next_bits = bits_of_first(holders);  // On its way while this chunk is written.
      Position* out = job.positions.data() + written + __shfl_sync(all_lanes, sums.before, holder);
      list_chunk(bits, (warp_first + holder) * chunk_bytes - marks.offset, out, staged[threadIdx.x / lanes]);
      bits = next_bits;
    }
    written += sums.total;
  }
}

}  // namespace string_match
