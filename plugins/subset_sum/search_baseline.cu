// Tries every subset.
#include <algorithm>

#include "lowest.cuh"

namespace subset_sum {
namespace {

__global__ void try_subsets(SearchState* state, unsigned count) {
  for (Subset subset = warpsweep::thread_index(); subset >> count == 0; subset += warpsweep::thread_count()) {
    if (sum_of(state->part(0, count), subset) == state->target) state->offer(subset);
  }
}

}  // namespace

warpsweep::Launch prepare_search_baseline(const warpsweep::Gpu& at, const Search& job) {
  const auto count = static_cast<unsigned>(job.values.size());
  if (count > 36) warpsweep::skip("the baseline tries every subset, and stops at 36 values");
  const dim3 grid = at.grid_for(std::min(std::size_t{1} << count, std::size_t{INT32_MAX} * at.block.x));
  return with_search_state(
      at, job, [=](SearchState* state) { try_subsets<<<grid, at.block, 0, at.stream>>>(state, count); });
}

}  // namespace subset_sum
