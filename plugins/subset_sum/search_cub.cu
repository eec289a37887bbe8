// The peer: CUB sorts the low half's sums, and each sum of the high half looks for its partner among them.
#include <cub/device/device_radix_sort.cuh>

#include "lowest.cuh"

namespace subset_sum {
namespace {

constexpr unsigned threads = 256;

__global__ void list_sums(const SearchState* state, unsigned count, Sum* sums, unsigned* subsets) {
  const Subset subset = warpsweep::thread_index();
  if (subset >> count != 0) return;
  sums[subset] = sum_of(state->part(0, count), subset);
  subsets[subset] = static_cast<unsigned>(subset);
}

// The sort is stable, so the first of equal sums has the lowest subset.
__global__ void look_up(SearchState* state, unsigned low_count, unsigned high_count, const Sum* sums,
                        const unsigned* subsets) {
  const Subset high = warpsweep::thread_index();
  if (high >> high_count != 0) return;
  const Sum wanted = missing(state->target, sum_of(state->part(low_count, high_count), high));
  std::size_t first = 0;
  for (std::size_t step = std::size_t{1} << low_count >> 1; step != 0; step /= 2)
    first += sums[first + step - 1] < wanted ? step : 0;
  if (sums[first] == wanted) state->offer(high << low_count | subsets[first]);
}

dim3 grid_for(unsigned bits) {
  return warpsweep::Gpu::grid_of(warpsweep::divide_up(std::size_t{1} << bits, threads));
}

}  // namespace

warpsweep::Launch prepare_search_cub(const warpsweep::Gpu& at, const Search& job) {
  const auto low_count = static_cast<unsigned>(job.values.size() / 2);
  const auto high_count = static_cast<unsigned>(job.values.size() - low_count);
  const std::size_t length = std::size_t{1} << low_count;
  const cub::DoubleBuffer sums(at.scratch<Sum>(length).data(), at.scratch<Sum>(length).data());
  const cub::DoubleBuffer subsets(at.scratch<unsigned>(length).data(), at.scratch<unsigned>(length).data());
  const auto sort = [=](void* scratch, std::size_t bytes, auto&& keys, auto&& items) {
    warpsweep::check(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, items, length, 0, 64, at.stream));
    return bytes;
  };
  const auto scratch =
      at.scratch<std::byte>(sort(nullptr, 0, cub::DoubleBuffer(sums), cub::DoubleBuffer(subsets)));

  return with_search_state(at, job, [=](SearchState* state) {
    auto keys = sums;
    auto items = subsets;
    list_sums<<<grid_for(low_count), threads, 0, at.stream>>>(state, low_count, keys.Current(),
                                                              items.Current());
    sort(scratch.data(), scratch.size(), keys, items);
    look_up<<<grid_for(high_count), threads, 0, at.stream>>>(state, low_count, high_count, keys.Current(),
                                                             items.Current());
  });
}

}  // namespace subset_sum
