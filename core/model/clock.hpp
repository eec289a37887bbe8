// The host's steady clock, in seconds.
#pragma once

#include <chrono>
#include <thread>

namespace warpsweep {

using Seconds = std::chrono::duration<double>;

inline double seconds_since(std::chrono::steady_clock::time_point start) {
  return Seconds(std::chrono::steady_clock::now() - start).count();
}

// Counted from an arbitrary moment, so only differences have a meaning.
inline double steady_seconds() { return seconds_since({}); }

inline void sleep_seconds(double seconds) { std::this_thread::sleep_for(Seconds(seconds)); }

}  // namespace warpsweep
