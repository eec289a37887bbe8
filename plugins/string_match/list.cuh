// The tuned search's second kernel: turns the marks into ascending positions. A block takes a group of
// chunks.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "marks.cuh"
#include "positions.cuh"

namespace string_match {

constexpr unsigned list_threads = bank_groups, list_warps = list_threads / lanes;

// A warp has consecutive chunks, one in each of its first lanes.
struct WarpChunks {
  std::size_t first;
  Position* out;
  unsigned count, before;  // This lane's chunk has so many positions, which go so far after `out`.
  unsigned lone_place;     // The place of its match, if it has just one.
};

// Calls `visit(first)` for each batch of lanes of which any is `concerned`.
template <unsigned batch, class Visit>
__device__ void visit_batches(bool concerned, const Visit& visit) {
#pragma unroll 1
  for (unsigned first = 0, rest = __ballot_sync(all_lanes, concerned); rest != 0;
       first += batch, rest >>= batch) {
    if (rest % (1 << batch) != 0) visit(first);
  }
}

// If no list is longer than a piece, each lane stages its own, and the warp writes them all as one list. A
// lane that wrote its own positions would write parts of sectors, which is slower.
__device__ inline void list_together(const Marks& marks, const WarpChunks& chunks, Staging& staging) {
  static_assert(lanes * piece_places <= Staging::capacity);
  static_assert(lanes * chunk_bytes <= 1 << 16, "a staged place counts from the warp's first chunk");
  constexpr unsigned vectors = piece_bytes / vector_bytes, vector_places = piece_places / vectors;
  const auto* piece = reinterpret_cast<const uint4*>(marks.places(chunks.first + lane_index(), 0));
  uint4 list[vectors] = {{chunks.lone_place}};
#pragma unroll
  for (unsigned v = 0; v < vectors; ++v) {
    if (chunks.count > 1 && chunks.count > v * vector_places) list[v] = piece[v];
  }

  const unsigned before_warp = of_lane(chunks.before, 0), slot = chunks.before - before_warp;
#pragma unroll
  for (unsigned v = 0; v < vectors; ++v) {
    if (chunks.count <= v * vector_places) break;
    const unsigned pairs[] = {list[v].x, list[v].y, list[v].z, list[v].w};
#pragma unroll
    for (unsigned k = 0; k < vector_places; ++k) {
      const unsigned i = v * vector_places + k, place = pairs[k / 2] >> k % 2 * 16;
      if (i < chunks.count)
        staging[slot + i] = static_cast<std::uint16_t>(lane_index() * chunk_bytes + place);
    }
  }
  write_staged(staging, of_lane(slot + chunks.count, lanes - 1), marks.start_of(chunks.first),
               chunks.out + before_warp);
}

// The warp copies one list after another. The loads for several chunks are in flight together.
__device__ inline void list_places(const Marks& marks, const WarpChunks& chunks) {
  constexpr unsigned batch = 8, pieces = max_listed / piece_places;
  const unsigned listed = chunks.count > 1 && chunks.count <= max_listed ? chunks.count : 0;
#pragma unroll
  for (unsigned piece = 0; piece < pieces; ++piece) {
    if (piece * piece_places < listed)
      asm volatile("prefetch.global.L2 [%0];" ::"l"(marks.places(chunks.first + lane_index(), piece)));
  }
  visit_batches<batch>(listed != 0, [&](unsigned first) {
    unsigned counts[batch], places[batch][pieces] = {};
#pragma unroll
    for (unsigned k = 0; k < batch; ++k) {
      counts[k] = of_lane(listed, first + k);
#pragma unroll
      for (unsigned piece = 0; piece < pieces; ++piece) {
        if (piece * piece_places + lane_index() < counts[k])
          places[k][piece] = marks.places(chunks.first + first, piece)[k * piece_places + lane_index()];
      }
    }
#pragma unroll
    for (unsigned k = 0; k < batch; ++k) {
      Position* out = chunks.out + (of_lane(chunks.before, first + k) + lane_index());
#pragma unroll
      for (unsigned piece = 0; piece < pieces; ++piece) {
        if (piece * piece_places + lane_index() < counts[k])
          out[piece * piece_places] =
              marks.start_of(chunks.first + first) + (k * chunk_bytes + places[k][piece]);
      }
    }
  });
}

// Lists the chunks that have too many matches for a list of places. Each read makes DRAM interrupt its
// writing, so the bits of neighbouring chunks are read together.
__device__ inline void list_bits(const Marks& marks, const WarpChunks& chunks, Staging& staging) {
  constexpr unsigned batch = 4;
  visit_batches<batch>(chunks.count > max_listed, [&](unsigned first) {
    const auto has_bits = [&](unsigned k) { return of_lane(chunks.count, first + k) > max_listed; };
    Bits bits[batch];
#pragma unroll
    for (unsigned k = 0; k < batch; ++k)
      bits[k] = has_bits(k) ? marks.word(chunks.first + first + k, lane_index()) : 0;
#pragma unroll
    for (unsigned k = 0; k < batch; ++k) {
      if (has_bits(k))
        write_positions(bits[k], marks.start_of(chunks.first + first + k),
                        chunks.out + of_lane(chunks.before, first + k), staging);
    }
  });
}

__device__ inline void list_chunks(const Marks& marks, const WarpChunks& chunks, Staging& staging) {
  if (__any_sync(all_lanes, chunks.count > 1) && __all_sync(all_lanes, chunks.count <= piece_places)) {
    list_together(marks, chunks, staging);
    return;
  }
  if (chunks.count == 1)
    chunks.out[chunks.before] = marks.start_of(chunks.first + lane_index()) + chunks.lone_place;
  list_places(marks, chunks);
  list_bits(marks, chunks, staging);
}

// Groups are few, so each block adds up those before its own.
__device__ inline std::uint64_t matches_before_group(const Marks& marks) {
  using Reduce = cub::BlockReduce<std::uint64_t, list_threads>;
  __shared__ Reduce::TempStorage storage;
  __shared__ std::uint64_t total;
  std::uint64_t part = 0;
#pragma unroll
  for (unsigned bank = 0; bank < count_banks; ++bank) {
    const unsigned group = threadIdx.x * count_banks + bank, count = marks.count_of(group);
    part += group < blockIdx.x ? count : 0;
  }
  part = Reduce(storage).Sum(part);
  if (threadIdx.x == 0) total = part;
  __syncthreads();
  return total;
}

// The bounds let an H100 hold all blocks at once.
__global__ void __launch_bounds__(list_threads, 4) list_positions(Job job, Marks marks) {
  using Scan = cub::BlockScan<unsigned, list_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  __shared__ Staging stagings[list_warps];
  // A small group is shared out evenly, so that every warp has work.
  const unsigned warp_chunks = min((1U << marks.group_shift) / list_warps, lanes);
  const unsigned end = min((blockIdx.x + 1) << marks.group_shift, marks.chunks);
  const auto summary_after = [&](unsigned first) {
    return lane_index() < warp_chunks && first + lane_index() < end ? marks.summaries[first + lane_index()]
                                                                    : 0U;
  };
  unsigned first = (blockIdx.x << marks.group_shift) + warp_index() * warp_chunks;
  wait_for_kernel_before();

  // Find where the group's positions go.
  unsigned next_summary = summary_after(first), unlisted = marks.count_of(blockIdx.x);
  const std::uint64_t earlier = matches_before_group(marks);
  if (blockIdx.x + 1 == gridDim.x && threadIdx.x == 0) *job.count = earlier + unlisted;
  if (earlier + unlisted > job.positions.size()) return;

  // List its chunks, one to a thread.
  for (Position* out = job.positions.data() + earlier; unlisted != 0; first += list_threads) {
    const unsigned summary = next_summary, count = summary >= lone_match ? 1 : summary;
    next_summary = summary_after(first + list_threads);
    unsigned before = 0, total = 0;
    Scan(storage).ExclusiveSum(count, before, total);
    list_chunks(marks, {first, out, count, before, summary % lone_match}, stagings[warp_index()]);
    out += total;
    unlisted -= total;
    __syncthreads();
  }
}

}  // namespace string_match
