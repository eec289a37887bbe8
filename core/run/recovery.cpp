#include "run/recovery.hpp"

#include <algorithm>
#include <array>
#include <thread>

#include "system/signals.hpp"

namespace warpsweep {

std::optional<std::chrono::seconds> time_to_recover(std::string_view fault, int attempts) {
  constexpr int max_waits = 6;  // About a minute in all.
  constexpr std::array passing{"cudaErrorMpsServerNotReady", "cudaErrorMpsRpcFailure",
                               "cudaErrorDevicesUnavailable"};
  const bool may_pass = std::ranges::any_of(
      passing, [&](const char* name) { return fault.find(name) != std::string_view::npos; });
  if (!may_pass || attempts > max_waits) return std::nullopt;
  return std::chrono::seconds(1 << (attempts - 1));
}

bool await_recovery(std::string_view fault, int attempts) {
  const auto pause = time_to_recover(fault, attempts);
  if (!pause) return false;
  for (const auto end = std::chrono::steady_clock::now() + *pause; std::chrono::steady_clock::now() < end;) {
    throw_if_stopped();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

}  // namespace warpsweep
