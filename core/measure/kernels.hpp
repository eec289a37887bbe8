// The harness's own kernels.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "measure/compare.hpp"

namespace warpsweep {

// What the host and the harness's kernels tell each other, in pinned memory.
struct GateFlags {
  volatile std::uint64_t opened;   // The host has opened the gates up to this ticket.
  volatile std::uint64_t expired;  // The ticket of the last gate that gave up.
  volatile double mhz;
};

// Holds the stream until the host opens `ticket`, or until the timeout.
void queue_gate(GateFlags* flags, std::uint64_t ticket, std::uint64_t timeout_ns, cudaStream_t stream);
// Spins for a time, and reports the clock that it ran at.
void queue_clock_reading(GateFlags* flags, std::uint64_t duration_ns, cudaStream_t stream);

// One pass over whole regions at the speed of their memory. Their sizes are multiples of 1 MiB.
void queue_read(Region region, cudaStream_t stream);
void queue_write(Region region, cudaStream_t stream);
void queue_copy(Region from, Region to, cudaStream_t stream);
void queue_fold(Region from, Region to, cudaStream_t stream);  // Reads twice what it writes.

Difference compare_on_device(Region actual, Region expected, Element element, Tolerance allowed);

}  // namespace warpsweep
