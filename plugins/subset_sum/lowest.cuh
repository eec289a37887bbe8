// What the GPU searches share: the lowest subset so far, and the first and last step round it.
#pragma once

#include "job.hpp"

namespace subset_sum {

// In device memory whatever the memory mode, since every thread reads it.
struct SearchState {
  Sum values[64];
  Sum target;
  unsigned long long lowest;
  unsigned found;

  __device__ Values part(std::size_t first, std::size_t count) const { return {values + first, count}; }
  // Subsets above this need no look. It may be a moment old.
  __device__ Subset bound() const { return *static_cast<const volatile unsigned long long*>(&lowest); }
  __device__ void offer(Subset subset) {
    if (subset > bound()) return;
    atomicMin(&lowest, subset);
    atomicOr(&found, 1);
  }
};

static __global__ void begin_search(Search job, SearchState* state) {
  if (threadIdx.x < job.values.size()) state->values[threadIdx.x] = job.values[threadIdx.x];
  if (threadIdx.x != 0) return;
  state->target = *job.target;
  state->lowest = ~Subset{0};
  state->found = 0;
}

static __global__ void end_search(Search job, const SearchState* state) {
  *job.answer = {state->found, state->found != 0 ? state->lowest : 0};
}

// A launch that runs `search(state)` between those two.
template <class Body>
static warpsweep::Launch with_search_state(const warpsweep::Gpu& at, const Search& job, Body search) {
  return [=, state = at.scratch<SearchState>(1).data()] {
    begin_search<<<1, 64, 0, at.stream>>>(job, state);
    search(state);
    end_search<<<1, 1, 0, at.stream>>>(job, state);
  };
}

}  // namespace subset_sum
