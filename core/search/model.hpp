// A Gaussian process that predicts a configuration's score, and how unsure it is of that, from the scores of
// others. Two configurations correlate by a Matern 5/2 function of their distance, in which each feature has
// a weight. The weights are learnt from the scores, so an axis that does not matter drops out.
#pragma once

#include <memory>

#include "search/domain.hpp"

namespace warpsweep {

class Model {
 public:
  using Configurations = std::span<const Configuration>;

  explicit Model(const std::vector<SearchAxis>& axes);
  ~Model();

  // A lower score is better. The weights move some steps further with each call.
  void fit(Configurations measured, std::span<const double> scores);
  // The indices of up to `count` candidates, chosen by expected improvement. Each choice, and each pending
  // configuration, lowers the uncertainty around it, so that a batch spreads out.
  std::vector<std::size_t> choose(Configurations candidates, Configurations pending, std::size_t count) const;

 private:
  struct State;  // Keeps Eigen out of this header.
  std::unique_ptr<State> state_;
};

}  // namespace warpsweep
