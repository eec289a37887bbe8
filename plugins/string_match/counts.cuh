// Tells each warp how many matches lie in the chunks before its own. All blocks must be running at once:
// either as one cluster, or in a cooperative launch.
#pragma once

#include <cooperative_groups.h>

#include "chunks.cuh"
#include "launches.cuh"

namespace string_match {

__device__ inline unsigned sum_of_first(const unsigned* values, unsigned count) {
  return sum_of_lanes(lane_index() < count ? values[lane_index()] : 0);
}

// Where the grid is one cluster, each block sends its count into the shared memory of the later ones. That is
// quicker than cluster.sync(), which waits for a fence on global memory. A block waits for every count that
// is sent to it, so none is sent to a block that has ended.
class Mailbox {
 public:
#if __CUDA_ARCH__ >= 900 && STRING_MATCH_HAS_CLUSTERS
  __device__ static bool is_usable() { return cooperative_groups::this_cluster().num_blocks() > 1; }

  __device__ void open() {
    if (threadIdx.x == 0) {
      asm volatile(
          "mbarrier.init.shared.b64 [%0], 1;"
          "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
          "fence.mbarrier_init.release.cluster;" ::"r"(address_of(&filled_)),
          "r"(blockIdx.x * unsigned{sizeof(counts_[0])})
          : "memory");
    }
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
  }

  // Returns the sum of the earlier blocks' counts.
  __device__ unsigned exchange(unsigned count) {
    asm volatile("barrier.cluster.wait;" ::: "memory");  // All mailboxes are open.
    if (const unsigned block = threadIdx.x; block > blockIdx.x && block < gridDim.x) {
      asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];" ::"r"(
                       address_in(block, &counts_[blockIdx.x])),
                   "r"(count), "r"(address_in(block, &filled_))
                   : "memory");
    }
    while (!is_filled()) {
    }
    return sum_of_first(counts_, blockIdx.x);
  }

 private:
  __device__ static unsigned address_of(const void* shared) {
    return static_cast<unsigned>(__cvta_generic_to_shared(shared));
  }
  __device__ static unsigned address_in(unsigned block, const void* shared) {
    unsigned address = 0;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(address_of(shared)), "r"(block));
    return address;
  }
  __device__ bool is_filled() const {
    unsigned filled = 0;
    asm volatile(
        "{ .reg .pred done; mbarrier.try_wait.parity.acquire.cluster.shared.b64 done, [%1], 0; selp.u32 %0, "
        "1, 0, done; }"
        : "=r"(filled)
        : "r"(address_of(&filled_))
        : "memory");
    return filled != 0;
  }

  std::uint64_t filled_;  // A barrier, which counts the bytes that arrive.
  unsigned counts_[most_cluster_blocks];
#else
  __device__ static bool is_usable() { return false; }
  __device__ void open() {}
  __device__ unsigned exchange(unsigned /*count*/) { return 0; }
#endif
};

// A kernel keeps this in shared memory. Every thread calls begin() at the start, and before_warp() later.
class MatchCounts {
 public:
  __device__ void begin() {
    if (Mailbox::is_usable()) mailbox_.open();
  }

  // `count` is this warp's own, and `block_counts` has room for a count for each block.
  __device__ unsigned before_warp(unsigned count, unsigned* block_counts) {
    if (lane_index() == 0) warp_counts_[warp_index()] = count;
    __syncthreads();
    const unsigned in_block = sum_of_first(warp_counts_, warp_index());
    if (gridDim.x == 1) return in_block;
    const unsigned own_block = sum_of_first(warp_counts_, blockDim.x / lanes);
    return in_block + (Mailbox::is_usable() ? mailbox_.exchange(own_block)
                                            : exchange_in_memory(own_block, block_counts));
  }

 private:
  __device__ unsigned exchange_in_memory(unsigned count, unsigned* block_counts) {
    if (threadIdx.x == 0) block_counts[blockIdx.x] = count;
    cooperative_groups::this_grid().sync();
    unsigned part = 0;
    for (unsigned block = threadIdx.x; block < blockIdx.x; block += blockDim.x) part += block_counts[block];
    part = sum_of_lanes(part);
    if (lane_index() == 0) warp_parts_[warp_index()] = part;
    __syncthreads();
    return sum_of_first(warp_parts_, blockDim.x / lanes);
  }

  unsigned warp_counts_[lanes], warp_parts_[lanes];
  Mailbox mailbox_;
};

}  // namespace string_match
