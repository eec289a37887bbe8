// Kernels that run at the limit of memory or of arithmetic.
#pragma once

#include <cuda_runtime_api.h>

#include "model/descriptor.hpp"
#include "worker/gpu/memory.hpp"

namespace warpsweep {

// One pass over whole regions at the speed of their memory. Their sizes are multiples of 1 MiB.
void queue_read(Region region, cudaStream_t stream);
void queue_write(Region region, cudaStream_t stream);
void queue_copy(Region from, Region to, cudaStream_t stream);
void queue_fold(Region from, Region to, cudaStream_t stream);  // Reads twice what it writes.

// Keeps so many multiprocessors busy with nothing but fused multiply-adds of f32 or f64. Returns the number
// of operations, of which each multiply-add is two.
double queue_multiply_adds(Element element, unsigned multiprocessors, cudaStream_t stream);

}  // namespace warpsweep
