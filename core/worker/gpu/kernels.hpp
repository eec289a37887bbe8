// The harness's own kernels.
#pragma once

#include <cuda_runtime_api.h>

#include "worker/gpu/compare.hpp"

namespace warpsweep {

// What the host and the timing kernels tell each other, in pinned memory.
struct TimerFlags {
  volatile std::uint64_t opened;   // The host has opened the gates up to this ticket.
  volatile std::uint64_t expired;  // The ticket of the last gate that gave up.
  // From the last clock reading:
  volatile double mhz;
  volatile std::uint64_t shortest_step_ns, longest_step_ns;  // Between two looks at the nanosecond counter.
};

// Holds the stream until the host opens `ticket`, or until the timeout.
void queue_gate(TimerFlags* flags, std::uint64_t ticket, std::uint64_t timeout_ns, cudaStream_t stream);

struct ClockReading {
  std::uint64_t duration_ns;
  // A lower reading is taken again, for at most so long.
  double awaited_mhz = 0;
  std::uint64_t patience_ns = 0;
};
// Spins for a time, and reports the clock that it ran at.
void queue_clock_reading(TimerFlags* flags, ClockReading reading, cudaStream_t stream);

// One pass over whole regions at the speed of their memory. Their sizes are multiples of 1 MiB.
void queue_read(Region region, cudaStream_t stream);
void queue_write(Region region, cudaStream_t stream);
void queue_copy(Region from, Region to, cudaStream_t stream);
void queue_fold(Region from, Region to, cudaStream_t stream);  // Reads twice what it writes.

// Goes through a region, and writes zeros over this share of it while it reads the rest.
void queue_churn(Region region, double written_share, cudaStream_t stream);

// Lets L2 evict the lines of a region that a kernel has asked it to keep.
void queue_demotion(Region region, cudaStream_t stream);

// These two are kernels even for pinned memory, so they cost the same wherever they stand in a graph. The
// regions are aligned to 16 bytes.
void queue_spread(Region from, std::byte* to, Repeats repeats, cudaStream_t stream);
void queue_fill(Region region, std::byte value, cudaStream_t stream);

// Keeps so many multiprocessors busy with nothing but fused multiply-adds of f32 or f64. Returns the number
// of operations, of which each multiply-add is two.
double queue_multiply_adds(Element element, unsigned multiprocessors, cudaStream_t stream);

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
// `block_bytes` is the most shared memory that a block can have.
void queue_shared_memory_fill(std::byte value, unsigned multiprocessors, int block_bytes,
                              cudaStream_t stream);
// Slows some of the warps of the kernel that comes next on `stream`, by work on the stream `beside`. Which
// warps those are changes with `turn`.
void queue_jostling(unsigned turn, unsigned multiprocessors, cudaStream_t stream, cudaStream_t beside);
// Compares, and waits for the result.
Difference compare_on_device(Region actual, Region expected, Element element, const Allowance& allowed);

}  // namespace warpsweep
