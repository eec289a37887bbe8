// A launch does not show which bytes it reads, nor where an array of a pool ends. Replays settle that.
#pragma once

#include "record/replayer.hpp"
#include "record/sweep_writer.hpp"

namespace warpsweep {

// Tries the form that checks the most first. If none matches, it leaves the one that assumes the least.
// Throws InputError if that needs more than `max_bytes`, and MachineError.
Replayed settle_form(RecordedLaunch& recording, SweepForm& form, const Replayer& replayer,
                     std::uint64_t max_bytes);

}  // namespace warpsweep
