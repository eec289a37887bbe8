// What limits a launch, by how busy its counters show each side of the GPU to be.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string>

namespace warpsweep {

// A launch that uses less than this share of a unit's peak rate is not limited by that unit.
constexpr double limiting_pct = 60;

enum class Limiter : std::uint8_t { memory, compute, latency, unknown };

inline std::string name_of(Limiter limiter) {
  constexpr std::array names{"memory", "compute", "latency", "unknown"};
  return names.at(static_cast<std::size_t>(limiter));
}

// The first two are those of the busiest unit on each side. A share that is not known is NaN. An integrated
// GPU does not count its DRAM, which may be at its limit.
inline Limiter limiter_of(double memory_pct, double sm_pct, double dram_pct) {
  if (std::fmax(memory_pct, sm_pct) >= limiting_pct)
    return sm_pct > memory_pct ? Limiter::compute : Limiter::memory;
  return std::isnan(dram_pct) ? Limiter::unknown : Limiter::latency;
}

}  // namespace warpsweep
