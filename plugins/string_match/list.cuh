// The tuned search's second kernel: turns the marks into ascending positions. A block takes a group of
// chunks.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "marks.cuh"

namespace string_match {

constexpr unsigned list_threads = bank_groups;

// The kernel mostly waits for memory, so its registers are limited to let it fill a multiprocessor.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr unsigned resident_threads = 2048;
#else
constexpr unsigned resident_threads = 1024;
#endif

// Each lane of a warp has one of 32 consecutive chunks.
struct WarpChunks {
  std::size_t first;
  Position start;  // The position of the first chunk's first place.
  Position* out;
  unsigned count, before;  // This lane's chunk has so many positions, which go so far after `out`.
};

// Copies the places of the chunks that list them. The loads for several chunks are in flight together.
__device__ inline void list_places(const Marks& marks, const WarpChunks& chunks) {
  constexpr unsigned batch = 8;
  const unsigned listed = chunks.count > 1 && chunks.count <= max_listed ? chunks.count : 0;
  for (unsigned done = 0;; done += lanes) {
    const unsigned holders = __ballot_sync(all_lanes, done < listed);
    if (holders == 0) return;
    const unsigned i = done + lane_index();
#pragma unroll 1
    for (unsigned first = 0; first < lanes; first += batch) {
      if ((holders >> first) % (1 << batch) == 0) continue;
      constexpr unsigned none = ~0U;
      unsigned places[batch];
#pragma unroll
      for (unsigned k = 0; k < batch; ++k)
        places[k] = i < of_lane(listed, first + k) ? marks.place(chunks.first + first + k, i) : none;
#pragma unroll
      for (unsigned k = 0; k < batch; ++k) {
        const unsigned slot = of_lane(chunks.before, first + k) + i;
        if (places[k] != none) chunks.out[slot] = chunks.start + ((first + k) * chunk_bytes + places[k]);
      }
    }
  }
}

// Writes the positions of one chunk's bits, 32 at a time. `start` is the first position that this lane tests.
__device__ inline void expand_bits(Bits bits, Position start, Position* out) {
  const unsigned own = 1U << lane_index();
#pragma unroll 4
  for (unsigned first = 0; first < chunk_bytes; first += lanes) {
    const unsigned word =
        of_lane(static_cast<unsigned>(bits >> first % lane_positions), first / lane_positions);
    if ((word & own) != 0) out[__popc(word & (own - 1))] = start + first;
    out += __popc(word);
  }
}

// Lists the chunks that have too many matches for a list of places. Each read makes DRAM interrupt its
// writing, so the bits of neighbouring chunks are read together.
__device__ inline void list_bits(const Marks& marks, const WarpChunks& chunks) {
  constexpr unsigned batch = 4;
  const unsigned holders = __ballot_sync(all_lanes, chunks.count > max_listed);
  if (holders == 0) return;
  const auto has_bits = [&](unsigned chunk) { return (holders >> chunk & 1) != 0; };
#pragma unroll 1
  for (unsigned first = 0; first < lanes; first += batch) {
    Bits bits[batch];
#pragma unroll
    for (unsigned k = 0; k < batch; ++k)
      bits[k] = has_bits(first + k) ? marks.word(chunks.first + first + k, lane_index()) : 0;
#pragma unroll
    for (unsigned k = 0; k < batch; ++k) {
      if (has_bits(first + k))
        expand_bits(bits[k], chunks.start + ((first + k) * chunk_bytes + lane_index()),
                    chunks.out + of_lane(chunks.before, first + k));
    }
  }
}

// Groups are few, so each block adds up those before its own.
__device__ inline std::uint64_t matches_before_group(const Marks& marks) {
  using Reduce = cub::BlockReduce<std::uint64_t, list_threads>;
  __shared__ Reduce::TempStorage storage;
  __shared__ std::uint64_t total;
  std::uint64_t part = 0;
#pragma unroll
  for (unsigned bank = 0; bank < count_banks; ++bank) {
    if (const unsigned group = threadIdx.x * count_banks + bank; group < blockIdx.x)
      part += marks.group_count(group);
  }
  part = Reduce(storage).Sum(part);
  if (threadIdx.x == 0) total = part;
  __syncthreads();
  return total;
}

__global__ void __launch_bounds__(list_threads, resident_threads / list_threads)
    list_positions(Job job, Marks marks) {
  using Scan = cub::BlockScan<unsigned, list_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  const auto summary_of = [&](std::size_t chunk) {
    return chunk < marks.chunks ? marks.summaries[chunk] : 0U;
  };
  wait_for_kernel_before();

  // Find where the group's positions go.
  std::size_t chunk = (std::size_t{blockIdx.x} << marks.group_shift) + threadIdx.x;
  unsigned summary = summary_of(chunk);
  const std::uint64_t own = marks.group_count(blockIdx.x);
  const bool is_last = blockIdx.x + 1 == gridDim.x;
  if (own == 0 && !is_last) return;
  std::uint64_t written = matches_before_group(marks);
  const std::uint64_t end = written + own;
  if (is_last && threadIdx.x == 0) *job.count = end;
  if (end > job.positions.size()) return;

  // List its chunks, one to a thread.
  for (;;) {
    const unsigned count = summary >= lone_match ? 1 : summary;
    unsigned before = 0, total = 0;
    Scan(storage).ExclusiveSum(count, before, total);
    Position* out = job.positions.data() + written;
    if (count == 1) out[before] = chunk * chunk_bytes + (summary - lone_match) - marks.offset;
    const std::size_t first = chunk - lane_index();
    const WarpChunks chunks{first, first * chunk_bytes - marks.offset, out, count, before};
    list_places(marks, chunks);
    list_bits(marks, chunks);
    written += total;
    if (written == end) return;
    summary = summary_of(chunk += list_threads);
    __syncthreads();
  }
}

}  // namespace string_match
