// Some faults of a GPU pass by themselves. An MPS server takes no new client while it recovers from another's
// fault, and a GPU in exclusive mode stays busy for a moment after its last process has gone.
#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace warpsweep {

// How long to wait after `attempts` failures. It is empty for a fault that does not pass by itself, and once
// the waits add up to a minute.
std::optional<std::chrono::seconds> time_to_recover(std::string_view fault, int attempts);
// Waits that long, and returns whether to try again. Throws Stopped.
bool await_recovery(std::string_view fault, int attempts);

}  // namespace warpsweep
