#pragma once

#include <functional>

namespace warpsweep::test {

// The millijoules of one launch of the fixture `churn`, from a loop of ten seconds with none of the harness.
double millijoules_in_long_loop(int rounds, const std::function<double()>& read_millijoules);

}  // namespace warpsweep::test
