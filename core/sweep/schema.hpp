#pragma once

#include "model/descriptor.hpp"

namespace warpsweep {

// A JSON Schema (draft 7) of sweep files for these plugins. It knows keys and choices in their own spelling.
std::string sweep_schema(const std::vector<Descriptor>& plugins);

}  // namespace warpsweep
