#pragma once

#include "model/descriptor.hpp"

namespace warpsweep {

// The tolerance of a declared output that has none of its own. `largest` is the largest expected magnitude.
Tolerance default_tolerance(Element element, double largest);

}  // namespace warpsweep
