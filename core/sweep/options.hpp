// The keys of a sweep that need no plugin to be read.
#pragma once

#include "sweep/reader.hpp"

namespace warpsweep {

inline const Strings compile_keys{"flags", "libraries"};

Settings read_settings(const Fields& measure, Mistakes& mistakes);
SearchSettings read_search(const Node& node, const Settings& settings, Mistakes& mistakes);
Sample read_sample(const Node& node, Mistakes& mistakes);
void read_compile(const Fields& compile, PluginSource& source);

}  // namespace warpsweep
