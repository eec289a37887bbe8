// Checks of the reference that are the same for a CPU variant and for a kernel.
#pragma once

#include "support/sandbox.hpp"

namespace warpsweep::test {

// A plugin is its own reference, and two values of its define make it leave out terms.
void check_default_build_is_the_reference(bool on_gpu);

}  // namespace warpsweep::test
