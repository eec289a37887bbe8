// The numbers of a problem do not matter alike. The best tile of a GEMM follows m * n, which sets the number
// of blocks, and hardly depends on k. So the distance between two problems is a weighted sum of the
// logarithms of the ratios of their numbers, and of one product of those. The product and the weights are
// learnt.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "cover/lookup.hpp"

namespace warpsweep {

struct Similarity {
  std::vector<int> weights;    // Of each number.
  std::vector<int> exponents;  // Of each number in the product: -1, 0 or 1.
  int emphasis = 0;            // The weight of the product.

  double slack() const { return 0.15 * std::max(emphasis, std::ranges::max(weights)); }
  double product_of(std::span<const double> logarithms) const;  // As a logarithm too.
};

struct MeasuredProblem {
  std::vector<double> logarithms;  // Of its numbers.
  std::vector<lookup::Loss> losses;
};

// The one with which each problem's losses differ the least from those of its neighbours.
Similarity learn_similarity(std::span<const MeasuredProblem> problems);

}  // namespace warpsweep
