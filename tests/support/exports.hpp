// Exports as applications use them.
#pragma once

#include "support/sandbox.hpp"

namespace warpsweep::test {

// Exports out.csv, and returns the value of `column` in what is chosen for each problem, or "none". It checks
// that the header and the Python module agree. A problem has numbers, or texts in quotes.
Strings exported_choices(const Sandbox& box, const std::string& plugin, const std::vector<Cells>& problems,
                         const std::string& column, const Strings& options = {});

}  // namespace warpsweep::test
