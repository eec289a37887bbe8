#include "worker/gpu/device.cuh"
#include "worker/gpu/timer_kernels.hpp"

namespace warpsweep {
namespace {

__global__ void gate(TimerFlags* flags, std::uint64_t ticket, std::uint64_t timeout_ns) {
  const std::uint64_t deadline = nanoseconds() + timeout_ns;
  while (flags->opened < ticket) {
    if (nanoseconds() > deadline) {
      flags->expired = ticket;
      return;
    }
  }
}

// Both ends wait for a tick of the nanosecond counter, which on some GPUs comes only once a microsecond.
__global__ void read_clock(TimerFlags* flags, ClockReading reading) {
  std::uint64_t now = nanoseconds();
  std::uint64_t shortest = UINT64_MAX;
  std::uint64_t longest = 0;
  const auto spin_past = [&](std::uint64_t time) {
    while (now <= time) {
      const std::uint64_t step = nanoseconds() - now;
      now += step;
      if (step != 0 && step < shortest) shortest = step;
      if (step > longest) longest = step;
    }
  };
  spin_past(now);
  const std::uint64_t deadline = now + reading.patience_ns;
  double mhz = 0;
  do {
    const std::int64_t start_cycle = clock64();
    const std::uint64_t start = now;
    spin_past(start + reading.duration_ns);
    mhz = 1e3 * static_cast<double>(clock64() - start_cycle) / static_cast<double>(now - start);
  } while (mhz < reading.awaited_mhz && now < deadline);
  flags->mhz = mhz;
  flags->shortest_step_ns = shortest;
  flags->longest_step_ns = longest;
}

}  // namespace

void queue_gate(TimerFlags* flags, std::uint64_t ticket, std::uint64_t timeout_ns, cudaStream_t stream) {
  queue(gate, 1, 1, stream, flags, ticket, timeout_ns);
}

void queue_clock_reading(TimerFlags* flags, ClockReading reading, cudaStream_t stream) {
  queue(read_clock, 1, 1, stream, flags, reading);
}

}  // namespace warpsweep
