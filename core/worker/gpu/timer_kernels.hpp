// The kernels that a time is taken with: the gate, and the reading of the clock.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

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

}  // namespace warpsweep
