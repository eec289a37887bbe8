// Kernels that spoil the circumstances of an audit's launch.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace warpsweep {

// `block_bytes` is the most shared memory that a block can have.
void queue_shared_memory_fill(std::byte value, unsigned multiprocessors, int block_bytes,
                              cudaStream_t stream);
// Slows some of the warps of the kernel that comes next on `stream`, by work on the stream `beside`. Which
// warps those are changes with `turn`.
void queue_jostling(unsigned turn, unsigned multiprocessors, cudaStream_t stream, cudaStream_t beside);

}  // namespace warpsweep
