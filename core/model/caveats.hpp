// Why a timed row cannot be taken at face value. The column `caveats` lists these words, and `message`
// explains them.
#pragma once

#include <cstdint>

#include "model/text.hpp"

namespace warpsweep {

enum class Caveat : std::uint8_t {
  ungated,
  throttled,
  shared_gpu,
  busy_host,
  host_work,
  weak_check,
  over_ceiling
};
inline const Strings caveat_names{"ungated",   "throttled",  "shared-gpu",  "busy-host",
                                  "host-work", "weak-check", "over-ceiling"};

inline const std::string& name_of(Caveat caveat) { return caveat_names.at(static_cast<std::size_t>(caveat)); }

// These come from the state of the machine and not from the code, so measuring again may be rid of them.
inline constexpr Caveat disturbances[] = {Caveat::throttled, Caveat::shared_gpu, Caveat::busy_host};

}  // namespace warpsweep
