#pragma once

#include <warpsweep/abi.h>

#include <string>

#include "model/descriptor.hpp"

namespace warpsweep {

// A loaded plugin.
struct Library {
  warpsweep_plugin table;
  Descriptor descriptor;
};

// Loads a plugin, once. It is never unloaded: its CUDA runtime and its threads may not survive that.
// Throws InputError.
const Library& load_library(const std::string& path);

}  // namespace warpsweep
