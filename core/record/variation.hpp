// Some kernels do not repeat their own results. Launches on the same data show in what way those vary.
#pragma once

#include "record/replayer.hpp"
#include "record/sweep_writer.hpp"

namespace warpsweep {

// All of these launch the sweep that was written last, and return false if that is to stay as it is. They
// throw MachineError.

// Threads that take their places from an atomic counter leave another order each time.
bool find_unordered_outputs(RecordedLaunch& recording, const Replayer& replayer);
// A launch may leave an address in a variable, and a replay's buffers are elsewhere.
bool find_unmatched_variables(RecordedLaunch& recording, const Replayer& replayer);
// A race or a clock gives other values each time. `matches` judges the recording as it then stands, which
// clears those outputs whose values vary only within their tolerance.
bool find_erratic_outputs(RecordedLaunch& recording, const Replayer& replayer,
                          const std::function<bool()>& matches);

}  // namespace warpsweep
