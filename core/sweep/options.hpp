// The keys of a sweep that are the same for every plugin.
#pragma once

#include "sweep/reader.hpp"

namespace warpsweep {

Settings read_settings(const Fields& measure, Plugins& plugins, Mistakes& mistakes);
// A search by energy switches that on in the settings.
SearchSettings read_search(const Node& node, Settings& settings, Mistakes& mistakes);
Sample read_sample(const Node& node, Mistakes& mistakes);
void read_compile(const Fields& compile, PluginSource& source);

}  // namespace warpsweep
