// The tuned search's first phase: each half's distinct outer sums, in buckets by remainder. See job.hpp.
#pragma once

#include "lowest.cuh"

namespace subset_sum {

constexpr unsigned most_inner_values = 6;

struct Bucket {
  unsigned start, size;
};

struct Half {
  unsigned first, inner_count, outer_count;  // Its values: the inner ones, then the outer ones.
  unsigned modulus;
  // These three start at zero.
  unsigned*
      slots;  // A hash set of outer sums. A slot holds the complement of the lowest subset with its sum.
  Bucket* buckets;
  unsigned* filled;
  Sum* sums;  // Bucket after bucket.
  unsigned* subsets;

  __host__ __device__ unsigned slot_count() const { return 2U << outer_count; }
  __device__ Sum inner_sum(const SearchState& state, unsigned subset) const {
    return sum_of(state.part(first, inner_count), subset);
  }
  __device__ Sum outer_sum(const SearchState& state, unsigned subset) const {
    return sum_of(state.part(first + inner_count, outer_count), subset);
  }
  __device__ unsigned home_slot(Sum sum) const {
    return static_cast<unsigned>(scramble(sum) >> (63 - outer_count));
  }
  __device__ unsigned next_slot(unsigned slot) const { return (slot + 1) & (slot_count() - 1); }

  // What the set holds for a sum, or zero.
  __device__ unsigned look_up(const SearchState& state, Sum sum) const {
    unsigned slot = home_slot(sum);
    while (slots[slot] != 0 && outer_sum(state, ~slots[slot]) != sum) slot = next_slot(slot);
    return slots[slot];
  }
};

// Each of these kernels does both halves at once, along the grid's y.
struct Halves {
  Half low, high;

  __device__ Half of_block() const { return blockIdx.y == 0 ? low : high; }
};

// Dropping repeated sums here keeps small or equal values from piling up in a few buckets.
__global__ void count_distinct_sums(const SearchState* state, Halves halves) {
  const Half half = halves.of_block();
  const auto subset = static_cast<unsigned>(warpsweep::thread_index());
  if (subset >> half.outer_count != 0) return;
  const Sum sum = half.outer_sum(*state, subset);
  for (unsigned slot = half.home_slot(sum);; slot = half.next_slot(slot)) {
    const unsigned held = atomicCAS(&half.slots[slot], 0, ~subset);
    if (held == 0) break;
    if (half.outer_sum(*state, ~held) == sum) {
      if (~subset > held) atomicMax(&half.slots[slot], ~subset);
      return;
    }
  }
  atomicAdd(&half.buckets[remainder_of(sum, half.modulus)].size, 1);
}

// The buckets' order does not matter, so no scan is needed. Each starts at its end, and fills backwards.
__global__ void place_buckets(Halves halves) {
  const Half half = halves.of_block();
  const std::size_t index = warpsweep::thread_index();
  if (index >= half.modulus) return;
  Bucket& bucket = half.buckets[index];
  bucket.start = atomicAdd(half.filled, bucket.size) + bucket.size;
}

__global__ void fill_buckets(const SearchState* state, Halves halves) {
  const Half half = halves.of_block();
  const std::size_t slot = warpsweep::thread_index();
  if (slot >= half.slot_count() || half.slots[slot] == 0) return;
  const unsigned subset = ~half.slots[slot];
  const Sum sum = half.outer_sum(*state, subset);
  const unsigned place = atomicSub(&half.buckets[remainder_of(sum, half.modulus)].start, 1) - 1;
  half.sums[place] = sum;
  half.subsets[place] = subset;
}

}  // namespace subset_sum
