// NVRTC has no option that lists the headers which it has read. It opens each with fopen(), so this program
// exports an fopen() of its own, which takes notes.
#pragma once

#include "model/text.hpp"

namespace warpsweep {

// The plain files that have been opened for reading since the last call.
Strings take_opened_files();

}  // namespace warpsweep
