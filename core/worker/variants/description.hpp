#pragma once

#include <warpsweep/abi.h>

#include "model/descriptor.hpp"

namespace warpsweep {

// Reads a plugin's tables, whichever version of abi.h sized them. Throws InputError if they make no sense.
Descriptor read_description(const warpsweep_plugin& table);

}  // namespace warpsweep
