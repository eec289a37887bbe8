#include "cover/similarity.hpp"

#include <random>

#include "model/ranges.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t min_problems = 8;  // Fewer would fit some product by chance.
constexpr std::size_t max_problems = 200, max_factors = 3, max_products = 300;

// The mean over the configurations that have a time for both. What matters is how those fare that might be
// chosen, and not whether a hopeless one is twice or three times too slow.
double difference_of(const MeasuredProblem& one, const MeasuredProblem& other) {
  const auto softened = [](double loss) { return 0.2 * std::tanh(loss / 0.2); };
  double sum = 0, count = 0;
  for (const lookup::Loss& own : one.losses) {
    const auto same = std::ranges::find(other.losses, own.option, &lookup::Loss::option);
    if (same == other.losses.end()) continue;
    sum += std::abs(softened(own.loss) - softened(same->loss));
    ++count;
  }
  return count != 0 ? sum / count : lookup::unknown_loss;
}

// Those of fewer factors come first. A product and its inverse are the same here.
std::vector<std::vector<int>> products_of(std::span<const MeasuredProblem* const> problems) {
  const std::size_t count = problems[0]->logarithms.size();
  std::vector<std::vector<int>> all{std::vector<int>(count)};
  for (std::size_t next = 0; next < all.size() && all.size() < max_products; ++next) {
    const std::vector<int> shorter = all[next];
    if (count - static_cast<std::size_t>(std::ranges::count(shorter, 0)) == max_factors) break;
    for (const std::size_t axis : indices(0, count)) {
      if (std::ranges::any_of(shorter | std::views::drop(axis), std::identity())) continue;
      const auto differs = [&](const MeasuredProblem* each) {
        return each->logarithms[axis] != problems[0]->logarithms[axis];
      };
      if (std::ranges::none_of(problems, differs)) continue;
      all.emplace_back(shorter)[axis] = 1;
      if (next != 0) all.emplace_back(shorter)[axis] = -1;
    }
  }
  all.erase(all.begin());
  return all;
}

// Keeps the best of the similarities that it is given.
class Judge {
 public:
  Judge(std::span<const MeasuredProblem* const> problems, const Similarity& first) : problems_(problems) {
    for (const MeasuredProblem* one : problems) {
      for (const MeasuredProblem* other : problems) differences_.push_back(difference_of(*one, *other));
    }
    offer(first);
  }

  const Similarity& best() const { return best_; }

  // A small gain is no reason to leave the simpler one that came before.
  void offer(const Similarity& similarity) {
    const double error = error_of(similarity);
    if (error >= 0.99 * least_) return;
    least_ = error;
    best_ = similarity;
  }

 private:
  double error_of(const Similarity& similarity) const {
    const std::size_t count = problems_.size();
    const auto products = each_of(
        problems_, [&](const MeasuredProblem* each) { return similarity.product_of(each->logarithms); });
    double error = 0;
    std::vector<std::pair<double, double>> others(count);  // The distance and the difference of each.
    for (std::size_t one = 0; one < count; ++one) {
      for (std::size_t other = 0; other < count; ++other) {
        double distance =
            one == other ? HUGE_VAL : similarity.emphasis * std::abs(products[one] - products[other]);
        for (std::size_t i = 0; i < similarity.weights.size(); ++i)
          distance += similarity.weights[i] *
                      std::abs(problems_[one]->logarithms[i] - problems_[other]->logarithms[i]);
        others[other] = {distance, differences_[one * count + other]};
      }
      std::ranges::partial_sort(others, others.begin() + lookup::neighbour_count, {},
                                &std::pair<double, double>::first);
      double sum = 0, weights = 0;
      for (const auto& [distance, difference] : std::span(others).first(lookup::neighbour_count)) {
        const double weight = lookup::weight_of(distance, others[0].first, similarity.slack());
        sum += weight * difference;
        weights += weight;
      }
      error += sum / weights;
    }
    return error;
  }

  std::span<const MeasuredProblem* const> problems_;
  std::vector<double> differences_;  // Of each pair.
  Similarity best_;
  double least_ = HUGE_VAL;
};

}  // namespace

double Similarity::product_of(std::span<const double> logarithms) const {
  return std::inner_product(exponents.begin(), exponents.end(), logarithms.begin(), 0.0);
}

Similarity learn_similarity(std::span<const MeasuredProblem> problems) {
  const std::size_t count = problems[0].logarithms.size();
  Similarity plain{std::vector(count, 1), std::vector(count, 0)};
  if (problems.size() < min_problems) return plain;
  std::vector<const MeasuredProblem*> sample =
      each_of(problems, [](const MeasuredProblem& each) { return &each; });
  std::ranges::shuffle(sample, std::mt19937_64(sample.size()));
  sample.resize(std::min(sample.size(), max_problems));

  Judge judge(sample, plain);
  const auto products = products_of(sample);
  for (const int weight : {2, 8, 32}) {
    for (const std::vector<int>& exponents : products) {
      judge.offer({plain.weights, exponents, weight});
      // The same numbers may matter each by itself.
      if (std::ranges::count(exponents, -1) == 0)
        judge.offer({each_of(exponents, [&](int each) { return each != 0 ? weight : 1; }), plain.exponents});
    }
  }
  return judge.best();
}

}  // namespace warpsweep
