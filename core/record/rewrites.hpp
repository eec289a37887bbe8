// A launch that is repeated writes the values that are there already, so its outputs look like inputs. Left
// like that, they would not be checked. A replay on other contents shows which bytes it writes.
#pragma once

#include "record/replayer.hpp"
#include "record/sweep_writer.hpp"

namespace warpsweep {

// Makes an output of each such buffer. Its file of earlier values then differs from its results wherever the
// launch writes. Throws MachineError.
void find_rewritten_buffers(RecordedLaunch& recording, const Replayer& replayer, const Notice& notice);
// Gives those buffers the application's values again, since a kernel may read one before it writes it, as
// when it takes a sum and resets it. Returns false if there are none.
bool undo_inversions(RecordedLaunch& recording);

}  // namespace warpsweep
