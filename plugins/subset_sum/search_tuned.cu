// Meets in the middle without sorting or storing the halves' sums. A block takes one remainder (see job.hpp):
// it puts the low half's sums into a Bloom filter in shared memory, and tries the high half's against it.
#include <algorithm>

#include "buckets.cuh"

namespace subset_sum {
namespace {

constexpr unsigned lanes = 32;
constexpr unsigned all_lanes = 0xFFFFFFFF;
constexpr unsigned bucket_bits =
    5;  // A bucket holds about a warp's worth, so a remainder has 2,048 sums a half.
constexpr unsigned filter_bits = 13;  // Four words for each of them: about 1 false alarm in 3,000.

// Four bits of one word.
struct Fingerprint {
  __device__ explicit Fingerprint(Sum sum) {
    const std::uint64_t hash = static_cast<std::uint64_t>(sum) * 0x9E3779B97F4A7C15;
    const auto rest = static_cast<unsigned>(hash >> 31);
    word = static_cast<unsigned>(hash >> (64 - filter_bits));
    bits = 1U << rest % 32 | 1U << (rest >> 5) % 32 | 1U << (rest >> 10) % 32 | 1U << (rest >> 15) % 32;
  }

  unsigned word, bits;
};

// A half's sums with the block's remainder: for each inner subset, its sum and the bucket that completes it.
struct Slice {
  Sum inner_sums[1 << most_inner_values];
  Bucket buckets[1 << most_inner_values];
};

__device__ void find_bucket(const SearchState& state, const Half& half, unsigned remainder, unsigned inner,
                            Slice& slice) {
  const Sum sum = slice.inner_sums[inner] = half.inner_sum(state, inner);
  slice.buckets[inner] =
      half.buckets[(remainder + half.modulus - remainder_of(sum, half.modulus)) % half.modulus];
}

// Calls `visit(present, sum, inner, place)` with whole warps, a bucket to a warp.
template <class Visit>
__device__ void each_sum(const Half& half, const Slice& slice, const Visit& visit) {
  for (unsigned inner = threadIdx.x / lanes; inner >> half.inner_count == 0; inner += blockDim.x / lanes) {
    const Bucket bucket = slice.buckets[inner];
    // Two loads are in flight, since half of the buckets are a little longer than a warp.
    for (unsigned done = 0; done < bucket.size; done += 2 * lanes) {
      const unsigned i = done + threadIdx.x % lanes;
      const Sum first = i < bucket.size ? half.sums[bucket.start + i] : 0;
      const Sum second = i + lanes < bucket.size ? half.sums[bucket.start + i + lanes] : 0;
      visit(i < bucket.size, slice.inner_sums[inner] + first, inner, bucket.start + i);
      if (done + lanes < bucket.size)
        visit(i + lanes < bucket.size, slice.inner_sums[inner] + second, inner, bucket.start + i + lanes);
    }
  }
}

// The exact test, by a whole warp: each lane tries some inner subsets of the low half.
__device__ void find_partner(SearchState& state, const Half& low, const Slice& slice, Sum wanted,
                             Subset high_part) {
  for (unsigned inner = threadIdx.x % lanes; inner >> low.inner_count == 0; inner += lanes) {
    const unsigned held = low.look_up(state, missing(wanted, slice.inner_sums[inner]));
    if (held != 0) state.offer(high_part | Subset{~held} << low.inner_count | inner);
  }
}

__global__ void match_remainder(SearchState* state, Halves halves) {
  __shared__ uint4 filter_vectors[(1 << filter_bits) / 4];
  __shared__ Slice low_slice, high_slice;
  auto* filter = reinterpret_cast<unsigned*>(filter_vectors);
  const Half& low = halves.low;
  const Half& high = halves.high;
  const Sum target = state->target;

  // Find this remainder's buckets, and clear the filter.
  for (unsigned i = threadIdx.x; i < 2U << most_inner_values; i += blockDim.x) {
    const unsigned inner = i % (1 << most_inner_values);
    if (i == inner && inner >> low.inner_count == 0) find_bucket(*state, low, blockIdx.x, inner, low_slice);
    if (i != inner && inner >> high.inner_count == 0) {
      find_bucket(*state, high, remainder_of(target, high.modulus) + high.modulus - blockIdx.x, inner,
                  high_slice);
    }
  }
  for (unsigned i = threadIdx.x; i < (1 << filter_bits) / 4; i += blockDim.x) filter_vectors[i] = {};
  __syncthreads();

  // Enter the low half's sums.
  each_sum(low, low_slice, [&](bool present, Sum sum, unsigned, unsigned) {
    const Fingerprint print(sum);
    if (present) atomicOr(&filter[print.word], print.bits);
  });
  __syncthreads();

  // Try the high half's. An alarm is followed up unless a lower subset is known already.
  each_sum(high, high_slice, [&](bool present, Sum sum, unsigned inner, unsigned place) {
    const Sum wanted = missing(target, sum);
    const Fingerprint print(wanted);
    const bool alarm = present && (filter[print.word] & print.bits) == print.bits;
    if (!__any_sync(all_lanes, alarm)) return;
    const Subset high_part =
        alarm ? (Subset{high.subsets[place]} << high.inner_count | inner) << high.first : 0;
    for (unsigned rest = __ballot_sync(all_lanes, alarm && high_part <= state->bound()); rest != 0;
         rest &= rest - 1) {
      const int lane = __ffs(static_cast<int>(rest)) - 1;
      find_partner(*state, low, low_slice, __shfl_sync(all_lanes, wanted, lane),
                   __shfl_sync(all_lanes, high_part, lane));
    }
  });
}

Half split(unsigned first, unsigned count) {
  Half half{};
  half.first = first;
  half.inner_count = std::min(most_inner_values, count / 4);
  half.outer_count = count - half.inner_count;
  return half;
}

// Lays out both halves. Returns the part that must be zeroed before each search, which is one allocation.
warpsweep::Span<unsigned> allocate(const warpsweep::Gpu& at, Halves& halves) {
  const auto zeroed_words = [](const Half& half) {
    return half.slot_count() + 2 * (std::size_t{half.modulus} + 1);
  };
  const auto zeroed = at.scratch<unsigned>(zeroed_words(halves.low) + zeroed_words(halves.high));
  unsigned* next = zeroed.data();
  for (Half* half : {&halves.low, &halves.high}) {
    half->slots = next;
    half->buckets = reinterpret_cast<Bucket*>(next + half->slot_count());
    next += zeroed_words(*half);
    half->filled = next - 1;
    half->sums = at.scratch<Sum>(std::size_t{1} << half->outer_count).data();
    half->subsets = at.scratch<unsigned>(std::size_t{1} << half->outer_count).data();
  }
  return zeroed;
}

}  // namespace

warpsweep::Launch prepare_search_tuned(const warpsweep::Gpu& at, const Search& job) {
  at.whole_warps();
  const auto count = static_cast<unsigned>(job.values.size());
  Halves halves{split(0, count / 2), split(count / 2, count - count / 2)};
  const unsigned modulus = prime_from(1U << halves.low.outer_count >> bucket_bits);
  halves.low.modulus = halves.high.modulus = modulus;
  const warpsweep::Span<unsigned> zeroed = allocate(at, halves);
  const std::size_t slots = std::max(halves.low.slot_count(), halves.high.slot_count());

  return with_search_state(at, job, [=](SearchState* state) {
    warpsweep::check(cudaMemsetAsync(zeroed.data(), 0, zeroed.size_bytes(), at.stream));
    count_distinct_sums<<<at.grid_for(slots / 2, 2), at.block, 0, at.stream>>>(state, halves);
    place_buckets<<<at.grid_for(modulus, 2), at.block, 0, at.stream>>>(halves);
    fill_buckets<<<at.grid_for(slots, 2), at.block, 0, at.stream>>>(state, halves);
    match_remainder<<<modulus, at.block, 0, at.stream>>>(state, halves);
  });
}

}  // namespace subset_sum
