#pragma once

#include <string>

#include "worker/variants/plugin.hpp"

namespace warpsweep {

// Loads a plugin that is a shared library, once. It is never unloaded: its CUDA runtime and its threads may
// not survive that. Throws InputError.
const Plugin& load_library(const std::string& path);

}  // namespace warpsweep
