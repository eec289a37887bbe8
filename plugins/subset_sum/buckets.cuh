// The tuned search's first phase sorts each half's distinct outer keys into buckets. job.hpp explains keys.
#pragma once

#include "lowest.cuh"

namespace subset_sum {

constexpr unsigned max_inner_values = 6;
constexpr unsigned outer_digits = 7;  // An outer subset has at most so many hexadecimal digits.

// The keys of a half's inner subsets, and what each digit of an outer subset adds to its key.
struct KeyTables {
  Key inner[1 << max_inner_values];
  Key digits[outer_digits][16];
};

struct Half {
  unsigned first, inner_count, outer_count;  // Its values: the inner ones, then the outer ones.
  unsigned bucket_bits;                      // A key's bucket is given by so many of its top bits.
  KeyTables* tables;
  // A hash set of outer keys. A slot holds zero, or the complement of a key's lowest subset.
  unsigned* slots;
  unsigned* starts;  // Where each bucket starts in `keys` and `subsets`, and lastly where they end.
  Key* keys;
  unsigned* subsets;

  __host__ __device__ unsigned slot_count() const { return 2U << outer_count; }
  __host__ __device__ unsigned bucket_count() const { return 1U << bucket_bits; }
  __device__ unsigned bucket_of(Key key) const { return static_cast<unsigned>(key >> (64 - bucket_bits)); }
  __device__ Key outer_key(unsigned subset) const {
    Key key = 0;
#pragma unroll
    for (unsigned digit = 0; digit < outer_digits; ++digit)
      key += __ldg(&tables->digits[digit][(subset >> 4 * digit) % 16]);
    return key;
  }
};

// Each of these kernels does both halves at once, along the grid's y.
struct Halves {
  Half low, high;

  __device__ Half of_block() const { return blockIdx.y == 0 ? low : high; }
};

__device__ inline void clear(unsigned* words, unsigned count) {
  for (std::size_t i = warpsweep::thread_index(); i < count; i += warpsweep::thread_count()) words[i] = 0;
}

// A thread of the first block fills in one entry of either table.
__device__ inline void fill_key_tables(const SearchState* state, const Halves& halves, Key* target) {
  const Half half = halves.of_block();
  const Key multiplier =
      multiplier_for(state->part(0, halves.high.first + halves.high.inner_count + halves.high.outer_count));
  const auto key = [&](unsigned first, unsigned count, Subset subset) {
    return key_of(sum_of(state->part(first, count), subset), multiplier);
  };
  const unsigned i = threadIdx.x;
  if (i < 1 << max_inner_values) half.tables->inner[i] = key(half.first, half.inner_count, i);
  if (i < 16 * outer_digits)
    half.tables->digits[i / 16][i % 16] =
        key(half.first + half.inner_count, half.outer_count, i % 16 << i / 16 * 4);
  if (i == 0 && blockIdx.y == 0) *target = key_of(state->target, multiplier);
}

constexpr unsigned set_up_threads = 256;

// Clears the buckets and makes the keys in one kernel, since each launch adds to the time of a short search.
__global__ void set_up_halves(const SearchState* state, const __grid_constant__ Halves halves, Key* target) {
  const Half half = halves.of_block();
  clear(half.slots, half.slot_count());
  clear(half.starts, half.bucket_count() + 1);
  if (blockIdx.x == 0) fill_key_tables(state, halves, target);
}

// Dropping repeated keys keeps small or equal values from piling up in a few buckets.
__global__ void count_distinct_keys(Halves halves) {
  const Half half = halves.of_block();
  const auto subset = static_cast<unsigned>(warpsweep::thread_index());
  if (subset >> half.outer_count != 0) return;
  const Key key = half.outer_key(subset);
  // The set is nearly in the order of the buckets, so that fill_buckets writes nearly in order too.
  for (auto slot = static_cast<unsigned>(key >> (63 - half.outer_count));;
       slot = (slot + 1) & (half.slot_count() - 1)) {
    const unsigned held = atomicCAS(&half.slots[slot], 0, ~subset);
    if (held == 0) break;
    if (half.outer_key(~held) == key) {
      if (~subset > held) atomicMax(&half.slots[slot], ~subset);
      return;
    }
  }
  atomicAdd(&half.starts[half.bucket_of(key)], 1);
}

// A scan has left each bucket's end in `starts`, and each is filled backwards.
__global__ void fill_buckets(Halves halves) {
  const Half half = halves.of_block();
  const std::size_t slot = warpsweep::thread_index();
  if (slot >= half.slot_count() || half.slots[slot] == 0) return;
  const unsigned subset = ~half.slots[slot];
  const Key key = half.outer_key(subset);
  const unsigned place = atomicSub(&half.starts[half.bucket_of(key)], 1) - 1;
  half.keys[place] = key;
  half.subsets[place] = subset;
}

}  // namespace subset_sum
