#include "search/vertex.hpp"

#include <Eigen/Cholesky>
#include <cmath>

namespace warpsweep {

std::optional<Configuration> at_vertex(const std::vector<SearchAxis>& axes,
                                       std::span<const Configuration> measured,
                                       std::span<const double> times) {
  using Eigen::Index, Eigen::MatrixXd, Eigen::VectorXd;
  Configuration best = measured[0];
  std::vector<std::size_t> moving;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (axes[axis].is_long() && best[axis] != no_value) moving.push_back(axis);
  }
  const Index width = std::ssize(moving), terms = (width + 1) * (width + 2) / 2, count = 2 * terms + 2;
  if (width == 0 || count > std::ssize(times) || !std::isfinite(times[count - 1])) return std::nullopt;

  // The places are measured from the best, as shares of the farthest.
  MatrixXd places(count, width);
  for (Index row = 0; row < count; ++row) {
    for (Index i = 0; i < width; ++i)
      places(row, i) = static_cast<double>(axes[moving[i]].values.find(measured[row][moving[i]]).value_or(0));
  }
  const Eigen::RowVectorXd origin = places.row(0);
  places.rowwise() -= origin;
  const Eigen::RowVectorXd reach = places.cwiseAbs().colwise().maxCoeff().cwiseMax(1.0);
  places.array().rowwise() /= reach.array();

  MatrixXd design = MatrixXd::Ones(count, terms);
  design.leftCols(width) = places;
  for (Index i = 0, term = width; i < width; ++i) {
    for (Index j = 0; j <= i; ++j) design.col(term++) = places.col(i).cwiseProduct(places.col(j));
  }
  const MatrixXd normal = design.transpose() * design + 1e-9 * MatrixXd::Identity(terms, terms);
  const VectorXd fit = normal.llt().solve(design.transpose() * VectorXd::Map(times.data(), count));
  MatrixXd hessian(width, width);
  for (Index i = 0, term = width; i < width; ++i) {
    for (Index j = 0; j <= i; ++j) hessian(i, j) = hessian(j, i) = fit[term++] * (i == j ? 2 : 1);
  }
  // Along an axis that does not matter, the fit may bend a little either way.
  Eigen::LLT<MatrixXd> bowl;
  for (const double damping : {0.01, 0.1}) {
    bowl.compute(hessian + damping * hessian.diagonal().maxCoeff() * MatrixXd::Identity(width, width));
    if (bowl.info() == Eigen::Success) break;
  }
  if (bowl.info() != Eigen::Success) return std::nullopt;

  const VectorXd step = bowl.solve(-fit.head(width));
  for (Index i = 0; i < width; ++i) {
    const ValueList& values = axes[moving[i]].values;
    const double place = origin[i] + std::clamp(step[i], -2.0, 2.0) * reach[i];
    best[moving[i]] =
        values[std::min(static_cast<std::uint64_t>(std::max(0.0, place + 0.5)), values.size() - 1)];
  }
  return best;
}

}  // namespace warpsweep
