// Names the likely cause of a launch that went wrong. Each text is empty if it does not apply, and otherwise
// starts with "; ".
#pragma once

#include "worker/problem/verify.hpp"

namespace warpsweep {

// For an output that is wrong only in the order of its values.
std::string hint_at_order(const Workspace& workspace, std::size_t output, const MeasureRequest& request);
// For an output of indices that point to other elements of the same value.
std::string hint_at_ties(const Workspace& workspace, std::size_t output);
// For scratch buffers that still have some of their poison.
std::string hint_at_scratch(const std::map<std::string, Region>& scratch, std::byte poison);
// For inputs of integers that take any value of their type, which few kernels can use as indices.
std::string hint_at_unfilled_integers(const Problem& problem);

}  // namespace warpsweep
