// The pages that --help prints.
#pragma once

#include "cli/commands.hpp"
#include "cli/options.hpp"

namespace warpsweep {

// Each is laid out for the stream with this descriptor.
std::string help_page(const Usage& usage, int descriptor);
std::string help_page(const Program& program, int descriptor);

}  // namespace warpsweep
