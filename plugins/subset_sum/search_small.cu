// A search of few values, by one block in one launch. The low half's keys go into a hash table in shared
// memory, in which each key of the high half looks for its partner. job.hpp explains keys.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <climits>

#include "job.hpp"

namespace subset_sum {
namespace {

constexpr unsigned most_low_values = 11, digit_bits = 8, digit_values = 1 << digit_bits;
constexpr unsigned lanes = 32, threads = 1024, no_subset = UINT_MAX;
static_assert(most_values_for_a_block <= most_low_values + 2 * digit_bits);

// A half's subset is a number of two 8-bit digits. Its key is the sum of one entry for each digit.
struct HalfKeys {
  __device__ Key of(unsigned subset) const {
    return digits[0][subset % digit_values] + digits[1][subset / digit_values];
  }

  Key digits[2][digit_values];
};

// Holds the lowest subset that has each key, and is at most a quarter full. An entry's low bits are the
// subset. Its high bits are a tag from the key, so most other keys are ruled out without working this one
// out.
class SubsetTable {
 public:
  __device__ SubsetTable(unsigned* slots, unsigned slot_bits, const HalfKeys& keys)
      : slots_(slots), slot_bits_(slot_bits), keys_(keys) {
    for (unsigned slot = threadIdx.x; slot >> slot_bits == 0; slot += threads) slots[slot] = no_subset;
  }

  __device__ void add(unsigned subset) {
    const Key key = keys_.of(subset);
    for (unsigned slot = first_slot(key);; slot = next_slot(slot)) {
      const unsigned held = atomicCAS(&slots_[slot], no_subset, tag_of(key) | subset);
      if (held == no_subset) return;
      if (!has_key(held, key)) continue;
      atomicMin(&slots_[slot], tag_of(key) | subset);
      return;
    }
  }

  __device__ unsigned find(Key key) const {
    for (unsigned slot = first_slot(key); slots_[slot] != no_subset; slot = next_slot(slot)) {
      if (has_key(slots_[slot], key)) return slots_[slot] & subset_mask;
    }
    return no_subset;
  }

 private:
  static constexpr unsigned subset_mask = (1 << most_low_values) - 1;

  __device__ static unsigned tag_of(Key key) {
    return static_cast<unsigned>(key >> 20) & INT_MAX & ~subset_mask;
  }
  __device__ bool has_key(unsigned entry, Key key) const {
    return (entry & ~subset_mask) == tag_of(key) && keys_.of(entry & subset_mask) == key;
  }
  __device__ unsigned first_slot(Key key) const {
    return static_cast<unsigned>(key >> 32) >> (32 - slot_bits_);
  }
  __device__ unsigned next_slot(unsigned slot) const { return (slot + 1) & ((1U << slot_bits_) - 1); }

  unsigned* slots_;
  unsigned slot_bits_;
  const HalfKeys& keys_;
};

// The first warp runs this, with a lane for each value. It hashes them in parallel, unlike multiplier_for().
__device__ void make_keys(const Search& job, Key* keys, Key& target_key) {
  const auto warp = cooperative_groups::tiled_partition<lanes>(cooperative_groups::this_thread_block());
  const Sum target = *job.target, value = threadIdx.x < job.values.size() ? job.values[threadIdx.x] : 0;
  const Key own = warpsweep::random_bits(static_cast<std::uint64_t>(value), threadIdx.x);
  const Key multiplier = cooperative_groups::reduce(warp, own, cooperative_groups::bit_xor<Key>()) | 1;
  keys[threadIdx.x] = key_of(value, multiplier);
  if (threadIdx.x == 0) target_key = key_of(target, multiplier);
}

__global__ void __launch_bounds__(threads) search_in_block(Search job) {
  __shared__ Key keys[lanes], target_key;
  __shared__ HalfKeys low, high;
  __shared__ unsigned slots[4 << most_low_values], lowest;
  const auto count = static_cast<unsigned>(job.values.size());
  const unsigned low_count = min(count / 2, most_low_values), high_count = count - low_count;

  if (threadIdx.x < lanes) make_keys(job, keys, target_key);
  if (threadIdx.x == 0) lowest = no_subset;
  SubsetTable table(slots, min(low_count + 3, most_low_values + 2), low);
  __syncthreads();

  // Each thread works out one digit's entry. The high half's entries are subtracted from the target's key, so
  // they add up to the key that a partner must have.
  static_assert(threads == 4 * digit_values);
  const bool is_high = threadIdx.x >= 2 * digit_values;
  const unsigned digit = threadIdx.x / digit_values % 2, bits = threadIdx.x % digit_values;
  const Key* own_keys = keys + (is_high ? low_count : 0) + digit * digit_bits;
  Key sum = 0;
#pragma unroll
  for (unsigned j = 0; j < digit_bits; ++j) sum += (bits >> j & 1) != 0 ? own_keys[j] : 0;
  (is_high ? high : low).digits[digit][bits] = is_high ? (digit == 0 ? target_key : 0) - sum : sum;
  __syncthreads();

  for (unsigned subset = threadIdx.x; subset >> low_count == 0; subset += threads) table.add(subset);
  __syncthreads();

  // A thread's first match is its lowest.
  for (unsigned subset = threadIdx.x; subset >> high_count == 0; subset += threads) {
    const unsigned partner = table.find(high.of(subset));
    if (partner == no_subset) continue;
    atomicMin(&lowest, subset << low_count | partner);
    break;
  }
  __syncthreads();
  if (threadIdx.x == 0) *job.answer = lowest == no_subset ? Answer{0, 0} : Answer{1, lowest};
}

}  // namespace

void search_by_one_block(const warpsweep::Gpu& at, const Search& job) {
  search_in_block<<<1, threads, 0, at.stream>>>(job);
}

}  // namespace subset_sum
