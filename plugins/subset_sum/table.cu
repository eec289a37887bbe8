// The table of all sums. It reads next to nothing, so the limit is the speed of writing.
#include "job.hpp"

namespace subset_sum {
namespace {

__device__ int narrow_sum_of(const Sum* __restrict__ values, unsigned first, unsigned end, Subset subset) {
  int sum = 0;
  for (unsigned j = first; j < end; ++j) {
    if ((subset >> j & 1) != 0) sum += static_cast<int>(values[j]);
  }
  return sum;
}

// baseline: a subset a thread, looping over its bits.
__global__ void sum_subsets(const Sum* __restrict__ values, unsigned count, int* sums) {
  const Subset subset = warpsweep::thread_index();
  if (subset >> count == 0) sums[subset] = narrow_sum_of(values, 0, count, subset);
}

// tuned: a thread loops over bits once, and shares that sum among 32 subsets. From the lowest, a subset's
// bits choose the word of a 16-byte store, the thread, which of its stores, and the tile.
constexpr unsigned word_bits = 2, thread_bits = 8, store_bits = 3;
constexpr unsigned store_shift = word_bits + thread_bits;
constexpr unsigned tile_bits = store_shift + store_bits;

__global__ void sum_tiles(const Sum* __restrict__ values, unsigned count, int* sums) {
  const std::size_t thread = warpsweep::thread_index();
  const Subset first = thread >> thread_bits << tile_bits | thread % (1 << thread_bits) << word_bits;
  if (first >> count != 0) return;
  const int shared =
      narrow_sum_of(values, word_bits, store_shift, first) + narrow_sum_of(values, tile_bits, count, first);
  const int x = static_cast<int>(values[0]);
  const int y = static_cast<int>(values[1]);
#pragma unroll
  for (unsigned store = 0; store < 1 << store_bits; ++store) {
    const int base = shared + narrow_sum_of(values + store_shift, 0, store_bits, store);
    *reinterpret_cast<int4*>(sums + first + (store << store_shift)) = {base, base + x, base + y,
                                                                       base + x + y};
  }
}

}  // namespace

void table_baseline(const warpsweep::Gpu& at, const Table& job) {
  const auto count = static_cast<unsigned>(job.values.size());
  sum_subsets<<<at.grid_for(job.sums.size()), at.block, 0, at.stream>>>(job.values.data(), count,
                                                                        job.sums.data());
}

// A small table has too few tiles to fill the GPU, so it gets the plain kernel. But that kernel reads every
// value in every thread, which is far slower than tiles if the values lie in the host's memory.
warpsweep::Launch prepare_table_tuned(const warpsweep::Gpu& at, const Table& job) {
  cudaPointerAttributes values{};
  warpsweep::check(cudaPointerGetAttributes(&values, job.values.data()));
  const unsigned fewest_tiled = values.type == cudaMemoryTypeHost ? tile_bits : tile_bits + 4;
  const auto count = static_cast<unsigned>(job.values.size());
  if (count < fewest_tiled) return [=] { table_baseline(at, job); };
  return [=, grid = at.grid_for(job.sums.size() >> (word_bits + store_bits))] {
    sum_tiles<<<grid, at.block, 0, at.stream>>>(job.values.data(), count, job.sums.data());
  };
}

}  // namespace subset_sum
