// Kernels that check a buffer where it lies.
#pragma once

#include <cuda_runtime_api.h>

#include "worker/gpu/compare.hpp"

namespace warpsweep {

// Where kernels that check a buffer report. `total` is in device memory, and adds up over kernels. `failed`
// is in pinned memory, or null.
struct Findings {
  Difference* total;
  volatile std::uint32_t* failed;
};

// Each of the `repeats` of `actual` is held against the same expected values.
void queue_compare(Region actual, Region expected, Element element, const Allowance& allowed,
                   Findings findings, cudaStream_t stream, Repeats repeats = {});
void queue_search_for_other_bytes(Region region, std::byte value, Findings findings, cudaStream_t stream);
// Compares, and waits for the result.
Difference compare_on_device(Region actual, Region expected, Element element, const Allowance& allowed);

}  // namespace warpsweep
