#pragma once

#include "analysis/changes.hpp"

namespace warpsweep {

// A warning for each reason to doubt a comparison's verdicts, with the number of points that it applies to.
Strings doubts_about(const std::vector<Change>& changes, std::span<const ResultsFile> files, By by);

}  // namespace warpsweep
