#include "search/model.hpp"

#include <Eigen/Cholesky>
#include <numbers>

namespace warpsweep {
namespace {

using Eigen::ArrayXd, Eigen::ArrayXXd, Eigen::Index, Eigen::MatrixXd, Eigen::VectorXd;

constexpr double usual_noise = 0.04;
constexpr double min_noise = 1e-6;
constexpr double prior_variance = 1;  // Of the logarithm of each weight.
// The number of Adam steps in each fit: first_steps in the first fit, early_steps until settling_steps have
// been taken in all, and later_steps after that.
constexpr int first_steps = 12, early_steps = 8, later_steps = 3, settling_steps = 120;
// Most choices of a batch take the uncertainty for larger than the model does, and so explore. The others
// take it for smaller, and stay near the best.
constexpr double bold = 1.5;
constexpr double careful = 0.3;
constexpr std::size_t careful_every = 4;

// These two take the square root of five times the squared distance.
ArrayXXd matern(const ArrayXXd& s) { return (1 + s + s.square() / 3) * (-s).exp(); }
ArrayXXd matern_slope(const ArrayXXd& s) { return -5.0 / 6 * (1 + s) * (-s).exp(); }

double expected_improvement(double gain, double variance) {
  const double deviation = std::sqrt(std::max(variance, 1e-12)), z = gain / deviation;
  return gain * std::erfc(-z / std::numbers::sqrt2) / 2 +
         deviation * std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}

}  // namespace

struct Model::State {
  Features features;
  Index numbers;              // So many features are numbers, and the others identities.
  ArrayXd prior, logarithms;  // Of each feature's weight, and last of the noise.
  ArrayXd first_moment, second_moment;
  int steps = 0;

  // Of the latest fit.
  MatrixXd measured;  // A row for each configuration.
  VectorXd scores, coefficients;
  double mean = 0, variance = 1;
  Eigen::LLT<MatrixXd> cholesky;

  explicit State(const std::vector<SearchAxis>& axes)
      : features(axes),
        numbers(std::ssize(features.all()) -
                std::ranges::count(features.all(), Feature::Kind::identity, &Feature::kind)),
        prior(features.all().size() + 1) {
    std::ranges::transform(features.all(), prior.data(),
                           [](const Feature& each) { return std::log(each.usual_weight); });
    prior.tail(1) = std::log(usual_noise);
    logarithms = prior;
    first_moment = second_moment = ArrayXd::Zero(prior.size());
  }

  double noise() const { return std::exp(logarithms[logarithms.size() - 1]) + min_noise; }

  MatrixXd coordinates(Configurations configurations) const {
    MatrixXd all(configurations.size(), features.all().size());
    for (Index row = 0; const Configuration& each : configurations)
      all.row(row++) = Eigen::RowVectorXd::Map(features.of(each).data(), all.cols());
    return all;
  }

  // What matern() takes, for each row of `left` and each of `right`.
  ArrayXXd distances(const MatrixXd& left, const MatrixXd& right) const {
    const ArrayXd weights = logarithms.exp();
    const VectorXd scales = weights.head(numbers).sqrt();
    const MatrixXd a = left.leftCols(numbers) * scales.asDiagonal(),
                   b = right.leftCols(numbers) * scales.asDiagonal();
    ArrayXXd squares = -2 * a * b.transpose();
    const ArrayXd lengths = a.rowwise().squaredNorm();
    for (Index j = 0; j < right.rows(); ++j) {
      squares.col(j) += lengths + b.row(j).squaredNorm();
      // Identities are whole numbers, so this adds the weight wherever two differ.
      for (Index f = numbers; f < left.cols(); ++f)
        squares.col(j) += weights[f] * (left.col(f).array() - right(j, f)).abs().min(1.0);
    }
    return (5 * squares.max(0.0)).sqrt();
  }

  // The mean and the variance of the process are those that make the scores likeliest.
  void factorise(const ArrayXXd& scaled) {
    MatrixXd covariance = matern(scaled);
    covariance.diagonal().array() += noise();
    cholesky.compute(covariance);
    const VectorXd of_ones = cholesky.solve(VectorXd::Ones(scores.size()));
    mean = of_ones.dot(scores) / of_ones.sum();
    const VectorXd centred = scores.array() - mean;
    coefficients = cholesky.solve(centred);
    variance = std::max(centred.dot(coefficients) / static_cast<double>(scores.size()), 1e-9);
  }

  // The gradient of the log posterior by the logarithms of the weights.
  ArrayXd gradient(const ArrayXXd& scaled) const {
    const Index count = scores.size();
    const MatrixXd by_covariance = (coefficients * coefficients.transpose() / variance -
                                    cholesky.solve(MatrixXd::Identity(count, count))) /
                                   2;
    const MatrixXd by_square = by_covariance.array() * matern_slope(scaled);
    const MatrixXd x = measured.leftCols(numbers);
    const MatrixXd pulls = by_square.rowwise().sum().asDiagonal() * x - by_square * x;
    ArrayXd by_weight = ArrayXd::Zero(prior.size());
    by_weight.head(numbers) = 2 * (x.array() * pulls.array()).colwise().sum();
    for (Index f = numbers; f < measured.cols(); ++f) {
      for (Index j = 0; j < count; ++j)
        by_weight[f] +=
            (by_square.col(j).array() * (measured.col(f).array() - measured(j, f)).abs().min(1.0)).sum();
    }
    by_weight.tail(1) = by_covariance.trace();
    return by_weight * logarithms.exp() - (logarithms - prior) / prior_variance;
  }

  // One step of Adam.
  void climb(const ArrayXd& slope) {
    constexpr double rate = 0.2, first_decay = 0.9, second_decay = 0.99;
    ++steps;
    first_moment = first_decay * first_moment + (1 - first_decay) * slope;
    second_moment = second_decay * second_moment + (1 - second_decay) * slope.square();
    logarithms += rate * first_moment / (1 - std::pow(first_decay, steps)) /
                  ((second_moment / (1 - std::pow(second_decay, steps))).sqrt() + 1e-8);
  }
};

Model::Model(const std::vector<SearchAxis>& axes) : state_(std::make_unique<State>(axes)) {}
Model::~Model() = default;

void Model::fit(Configurations measured, std::span<const double> scores) {
  State& state = *state_;
  state.measured = state.coordinates(measured);
  state.scores = VectorXd::Map(scores.data(), std::ssize(scores));
  for (int left = state.steps == 0               ? first_steps
                  : state.steps < settling_steps ? early_steps
                                                 : later_steps;
       ; --left) {
    const ArrayXXd scaled = state.distances(state.measured, state.measured);
    state.factorise(scaled);
    if (left == 0) return;
    state.climb(state.gradient(scaled));
  }
}

std::vector<std::size_t> Model::choose(Configurations candidates, Configurations pending,
                                       std::size_t count) const {
  if (candidates.empty()) return {};
  const State& state = *state_;
  const Index first_pending = std::ssize(candidates), total = first_pending + std::ssize(pending);
  MatrixXd points(total, state.measured.cols());
  points.topRows(first_pending) = state.coordinates(candidates);
  points.bottomRows(total - first_pending) = state.coordinates(pending);

  const MatrixXd correlations = matern(state.distances(points, state.measured));
  const ArrayXd predicted = (correlations * state.coefficients).array() + state.mean;
  const MatrixXd explained = state.cholesky.matrixL().solve(correlations.transpose());
  ArrayXd unexplained = 1 - explained.colwise().squaredNorm().array();
  double best = state.scores.minCoeff();

  // Takes a point as measured, with the predicted score, which is a rank-one update of the covariance.
  std::vector<ArrayXd> updates;
  const auto assume = [&](Index point) {
    ArrayXd covariance = matern(state.distances(points, points.row(point))).col(0) -
                         (explained.transpose() * explained.col(point)).array();
    for (const ArrayXd& update : updates) covariance -= update * update[point];
    unexplained -=
        updates.emplace_back(covariance / std::sqrt(std::max(unexplained[point], 0.0) + state.noise()))
            .square();
    best = std::min(best, predicted[point]);
  };
  for (Index point = first_pending; point < total; ++point) assume(point);

  std::vector<std::size_t> chosen;
  ArrayXd promise(first_pending);
  while (chosen.size() < std::min(count, candidates.size())) {
    const double daring = chosen.size() % careful_every == 0 ? careful : bold;
    for (Index i = 0; i < first_pending; ++i)
      promise[i] =
          expected_improvement(best - predicted[i], daring * daring * state.variance * unexplained[i]);
    for (const std::size_t taken : chosen) promise[static_cast<Index>(taken)] = -1;
    Index next = 0;
    promise.maxCoeff(&next);
    chosen.push_back(static_cast<std::size_t>(next));
    assume(next);
  }
  return chosen;
}

}  // namespace warpsweep
