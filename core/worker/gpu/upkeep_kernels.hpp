// Kernels that make L2 and the buffers ready for the next launches.
#pragma once

#include <cuda_runtime_api.h>

#include "worker/gpu/memory.hpp"

namespace warpsweep {

// Goes through a region, and writes zeros over this share of it while it reads the rest.
void queue_churn(Region region, double written_share, cudaStream_t stream);

// Lets L2 evict the lines of a region that a kernel has asked it to keep.
void queue_demotion(Region region, cudaStream_t stream);

// These two are kernels even for pinned memory, so they cost the same wherever they stand in a graph. The
// regions are aligned to 16 bytes.
void queue_spread(Region from, std::byte* to, Repeats repeats, cudaStream_t stream);
void queue_fill(Region region, std::byte value, cudaStream_t stream, Repeats repeats = {});

}  // namespace warpsweep
