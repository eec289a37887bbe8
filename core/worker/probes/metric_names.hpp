#pragma once

#include <string>

namespace warpsweep {

// What is wrong with a metric's name, if no GPU has it. This needs no GPU, and finds nothing without CUPTI.
std::string mistake_in_metric(const std::string& name);

}  // namespace warpsweep
