// A launch does not show which bytes it reads, nor where an array of a pool ends. Replays settle that.
#pragma once

#include "record/sweep_writer.hpp"

namespace warpsweep {

struct Replayed {
  enum class Verdict : std::uint8_t { matches, differs, not_run };

  Verdict verdict;
  std::string message;
};

// Runs a sweep file whose one variant is `baseline`.
using Replay = std::function<Replayed(const fs::path& sweep)>;

// Tries the form that checks the most first. If none matches, it leaves the one that assumes the least.
// Throws InputError if that needs more than `max_bytes`, and MachineError.
Replayed settle_form(RecordedLaunch& recording, SweepForm& form, const Replay& replay,
                     std::uint64_t max_bytes);

}  // namespace warpsweep
