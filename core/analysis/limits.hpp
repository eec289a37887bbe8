// What stands in the way of a better row: a ceiling of the hardware, or a trade between time and energy.
#pragma once

#include "analysis/best.hpp"

namespace warpsweep {

struct BindingCeiling {
  std::string name;  // "bandwidth", "FP32", "FP64" or "tensor cores".
  double pct;        // The share of it that the row reaches.
};

// The lower of the two roofs over a row, which is the one that it comes nearer to. Where only one roof is
// known, the other may be lower, so the known one binds only if the row comes near it. A job that mainly
// moves bytes has its bandwidth as the only roof.
std::optional<BindingCeiling> binding_ceiling(const Row& row);

// The rows of the fastest kernel's memory mode that no other beats in both kernel time and energy, the
// fastest first.
std::vector<const Row*> pareto_front(const Contest& contest);

}  // namespace warpsweep
