// What decides the time of a row: a ceiling of the hardware, or a trade with energy.
#pragma once

#include "analysis/best.hpp"

namespace warpsweep {

struct BindingCeiling {
  std::string name;  // "bandwidth", "FP32", "FP64" or "tensor cores".
  double pct;        // The share of it that the row reaches.
};

// Returns the ceiling, of bandwidth or of arithmetic, of which the row reaches the larger share. If only one
// is known, the other might be lower, so it is returned only if the row comes near it, or if it is the
// bandwidth and the job mainly moves bytes.
std::optional<BindingCeiling> binding_ceiling(const Row& row);

// The column of the rate that says most about a row: its arithmetic, its bytes or its items. It is empty if
// the row has none of them.
std::string_view telling_rate(const Row& row);

// The rows of the fastest kernel's memory mode that no other beats in both kernel time and energy, the
// fastest first.
std::vector<const Row*> pareto_front(const Contest& contest);

}  // namespace warpsweep
