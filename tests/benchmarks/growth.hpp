#pragma once

#include "benchmarks/scoreboard.hpp"

namespace warpsweep::test {

// Runs the sandbox's s.yaml into out.csv, and reports how much more the supervisor and its worker hold near
// the end than after a tenth of the points.
void watch_growth(const std::string& what, const Sandbox& box, std::size_t points, bool on_gpu);

}  // namespace warpsweep::test
