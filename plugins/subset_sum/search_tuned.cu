// Meets in the middle without sorting or storing the halves' sums. A block takes one slice (see job.hpp): it
// puts the low half's keys into a Bloom filter in shared memory, and tries the high half's against it.
#include <thrust/iterator/zip_iterator.h>
#include <thrust/tuple.h>

#include <algorithm>
#include <cub/device/device_scan.cuh>

#include "buckets.cuh"

namespace subset_sum {
namespace {

constexpr unsigned lanes = 32;
constexpr unsigned all_lanes = 0xFFFFFFFF;
constexpr unsigned range_bits = 5;          // A range has about 32 keys, so a slice has 2,048 of each half.
constexpr unsigned range_buckets_bits = 4;  // Ranges are read in whole buckets, of which they have 16.
constexpr unsigned filter_bits = 13;        // Four words for each key give about 1 false alarm in 3,000.
constexpr unsigned range_lanes = 4;         // This many lanes share a range, and read it a sector at a time.
constexpr unsigned loads_in_flight = 4;

// A Bloom filter in which a key has four bits of one word. The keys of a slice agree in their top bits, so
// the filter uses the bits below those.
class Filter {
 public:
  __device__ Filter(uint4* vectors, unsigned slice_bits)
      : words_(reinterpret_cast<unsigned*>(vectors)), shift_(32 - slice_bits) {
    for (unsigned i = threadIdx.x; i < (1 << filter_bits) / 4; i += blockDim.x) vectors[i] = {};
  }

  __device__ void add(Key key) { atomicOr(&word_of(key), bits_of(key)); }
  __device__ bool may_hold(Key key) const { return (bits_of(key) & ~word_of(key)) == 0; }

 private:
  __device__ unsigned fingerprint(Key key) const { return static_cast<unsigned>(key >> shift_); }
  __device__ unsigned& word_of(Key key) const { return words_[fingerprint(key) >> (32 - filter_bits)]; }
  __device__ unsigned bits_of(Key key) const {
    const unsigned print = fingerprint(key);
    return 1U << print % 32 | 1U << (print >> 5) % 32 | 1U << (print >> 10) % 32 | 1U << (print >> 15) % 32;
  }

  unsigned* words_;
  unsigned shift_;
};

// The places of the outer keys that bring one inner subset into a slice. A range may wrap around from the
// last key to the first, and `end` then exceeds the number of keys.
struct Range {
  Key inner_key;
  unsigned begin, end;
};
using Ranges = Range[1 << max_inner_values];

// The range for the slice that starts at `lowest`. A few keys on either side come too, which does no harm.
__device__ Range find_range(const Half& half, unsigned inner, Key lowest) {
  if (inner >> half.inner_count != 0) return {};
  const Key inner_key = half.tables->inner[inner];
  const unsigned buckets = half.bucket_count(), bucket = half.bucket_of(lowest - inner_key);
  const unsigned after = bucket + (1 << range_buckets_bits) + 1;
  return {inner_key, half.starts[bucket],
          after > buckets ? half.starts[buckets] + half.starts[after - buckets] : half.starts[after]};
}

// Calls `visit(is_present, key, inner, place)` for the keys of all ranges, with whole warps.
template <class Visit>
__device__ void visit_ranges(const Half& half, const Ranges& ranges, const Visit& visit) {
  const unsigned total = half.starts[half.bucket_count()];
  for (unsigned inner = threadIdx.x / range_lanes; inner < 1 << max_inner_values;
       inner += blockDim.x / range_lanes) {
    const Range range = ranges[inner];
    for (unsigned next = range.begin + threadIdx.x % range_lanes; __any_sync(all_lanes, next < range.end);
         next += loads_in_flight * range_lanes) {
      const auto is_present = [&](unsigned i) { return next + i * range_lanes < range.end; };
      const auto place = [&](unsigned i) {
        return min(next + i * range_lanes, next + i * range_lanes - total);
      };
      Key keys[loads_in_flight];
#pragma unroll
      for (unsigned i = 0; i < loads_in_flight; ++i)
        keys[i] = is_present(i) ? __ldg(&half.keys[place(i)]) : 0;
#pragma unroll
      for (unsigned i = 0; i < loads_in_flight; ++i)
        visit(is_present(i), range.inner_key + keys[i], inner, place(i));
    }
  }
}

// The exact test, by a whole warp: each lane tries some inner subsets of the low half.
__device__ void find_partner(SearchState& state, const Half& low, const Ranges& ranges, Key wanted,
                             Subset high_part) {
#pragma unroll 1
  for (unsigned inner = threadIdx.x % lanes; inner >> low.inner_count == 0; inner += lanes) {
    const Key outer = wanted - ranges[inner].inner_key;
    const unsigned* start = &low.starts[low.bucket_of(outer)];
#pragma unroll 1
    for (unsigned place = start[0], end = start[1]; place < end; ++place) {
      if (low.keys[place] == outer)
        state.offer(high_part | Subset{low.subsets[place]} << low.inner_count | inner);
    }
  }
}

__global__ void match_slice(SearchState* state, const Key* target_key,
                            const __grid_constant__ Halves halves) {
  __shared__ uint4 filter_vectors[(1 << filter_bits) / 4];
  __shared__ Ranges low_ranges, high_ranges;
  const Half& low = halves.low;
  const Half& high = halves.high;
  const unsigned slice_bits = low.bucket_bits - range_buckets_bits;
  const Key width = Key{1} << (64 - slice_bits), lowest = blockIdx.x * width, target = *target_key;

  // Find the slice's ranges, and clear the filter.
  for (unsigned i = threadIdx.x; i < 2 << max_inner_values; i += blockDim.x) {
    const unsigned inner = i % (1 << max_inner_values);
    if (i == inner) {
      low_ranges[inner] = find_range(low, inner, lowest);
    } else {
      high_ranges[inner] = find_range(high, inner, target - (lowest + width - 1));
    }
  }
  Filter filter(filter_vectors, slice_bits);
  __syncthreads();

  // Enter the low half's keys.
  visit_ranges(low, low_ranges, [&](bool is_present, Key key, unsigned, unsigned) {
    if (is_present) filter.add(key);
  });
  __syncthreads();

  // Try the high half's. An alarm is followed up unless a lower subset is known already.
  visit_ranges(high, high_ranges, [&](bool is_present, Key key, unsigned inner, unsigned place) {
    const Key wanted = target - key;
    const bool alarm = filter.may_hold(wanted) && is_present;
    if (!__any_sync(all_lanes, alarm)) return;
    const Subset high_part =
        alarm ? (Subset{high.subsets[place]} << high.inner_count | inner) << high.first : 0;
    for (unsigned rest = __ballot_sync(all_lanes, alarm && high_part <= state->bound()); rest != 0;
         rest &= rest - 1) {
      const int lane = __ffs(static_cast<int>(rest)) - 1;
      find_partner(*state, low, low_ranges, __shfl_sync(all_lanes, wanted, lane),
                   __shfl_sync(all_lanes, high_part, lane));
    }
  });
}

Half split(unsigned first, unsigned count) {
  Half half{};
  half.first = first;
  half.inner_count = std::min(max_inner_values, count / 4);
  half.outer_count = count - half.inner_count;
  return half;
}

void allocate(const warpsweep::Gpu& at, Half& half) {
  half.tables = at.scratch<KeyTables>(1).data();
  half.slots = at.scratch<unsigned>(half.slot_count()).data();
  half.starts = at.scratch<unsigned>(half.bucket_count() + 1).data();
  half.keys = at.scratch<Key>(std::size_t{1} << half.outer_count).data();
  half.subsets = at.scratch<unsigned>(std::size_t{1} << half.outer_count).data();
}

struct AddInBothHalves {
  using Counts = thrust::tuple<unsigned, unsigned>;

  __device__ Counts operator()(Counts a, Counts b) const {
    return {thrust::get<0>(a) + thrust::get<0>(b), thrust::get<1>(a) + thrust::get<1>(b)};
  }
};

// Turns the sizes of the buckets into their ends. The halves have equally many, so one scan does both. With
// null storage it does nothing. Returns the bytes of storage that it needs.
std::size_t scan_buckets(const Halves& halves, warpsweep::Span<std::byte> storage, cudaStream_t stream) {
  const auto starts = thrust::make_zip_iterator(halves.low.starts, halves.high.starts);
  std::size_t bytes = storage.size();
  warpsweep::check(cub::DeviceScan::InclusiveScan(storage.data(), bytes, starts, starts, AddInBothHalves{},
                                                  static_cast<int>(halves.low.bucket_count() + 1), stream));
  return bytes;
}

}  // namespace

warpsweep::Launch prepare_search_tuned(const warpsweep::Gpu& at, const Search& job) {
  at.whole_warps();
  const auto count = static_cast<unsigned>(job.values.size());
  if (count <= most_values_for_a_block) return [=] { search_by_one_block(at, job); };
  Halves halves{split(0, count / 2), split(count / 2, count - count / 2)};
  const unsigned slice_bits = halves.low.outer_count - range_bits;
  halves.low.bucket_bits = halves.high.bucket_bits = slice_bits + range_buckets_bits;
  allocate(at, halves.low);
  allocate(at, halves.high);
  const std::size_t slots = std::max(halves.low.slot_count(), halves.high.slot_count());
  const dim3 set_up_grid = warpsweep::Gpu::grid_of(warpsweep::divide_up(slots, 8 * set_up_threads), 2);
  Key* target = at.scratch<Key>(1).data();
  const auto scan_storage = at.scratch<std::byte>(scan_buckets(halves, {}, at.stream));

  return with_search_state(at, job, [=](SearchState* state) {
    set_up_halves<<<set_up_grid, set_up_threads, 0, at.stream>>>(state, halves, target);
    count_distinct_keys<<<at.grid_for(slots / 2, 2), at.block, 0, at.stream>>>(halves);
    scan_buckets(halves, scan_storage, at.stream);
    fill_buckets<<<at.grid_for(slots, 2), at.block, 0, at.stream>>>(halves);
    match_slice<<<1U << slice_bits, at.block, 0, at.stream>>>(state, target, halves);
  });
}

}  // namespace subset_sum
