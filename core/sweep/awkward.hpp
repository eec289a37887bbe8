#pragma once

#include <string>

#include "model/descriptor.hpp"

namespace warpsweep {

// As a YAML map of axes: the lengths, blocks and memory modes on which a plugin's kernels are likeliest to be
// wrong.
std::string awkward_axes(const Descriptor& plugin);

}  // namespace warpsweep
