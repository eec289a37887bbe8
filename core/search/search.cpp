#include "search/search.hpp"

#include <boost/math/special_functions/erf.hpp>

#include "search/vertex.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t random_start = 8;
constexpr std::size_t max_parents = 40;
// The slower half of the scores is stretched by this, which keeps the search further from what was slow.
constexpr double slow_half = 1.6;
constexpr std::size_t max_fitted = 160;
constexpr double failure = std::numeric_limits<double>::infinity();

double normal_quantile(double share) { return std::sqrt(2.0) * boost::math::erf_inv(2 * share - 1); }

// The score of each of these ascending times. Equal times share a rank.
std::vector<double> scores_of(std::span<const double> times) {
  return each_of(times, [&](double time) {
    const auto equal = std::ranges::equal_range(times, time);
    const double rank =
        static_cast<double>(equal.begin() - times.begin()) + static_cast<double>(equal.size()) / 2;
    const double score = normal_quantile(rank / static_cast<double>(times.size()));
    return score > 0 ? slow_half * score : score;
  });
}

}  // namespace

Search::Search(Domain& domain, std::uint64_t seed)
    : domain_(&domain), random_(seed), candidates_(domain, taken_, random_()), model_(domain.axes()) {}

void Search::tell(const Configuration& configuration, std::optional<double> time) {
  taken_.insert(configuration);
  std::erase(pending_, configuration);
  measured_.emplace(time.value_or(failure), configuration);
}

std::vector<Configuration> Search::propose(std::size_t count) {
  batch_.clear();
  wanted_ = count;
  for (const Configuration& each : suggested_) take(each);
  if (missing() != 0) suggested_.clear();
  const bool can_learn =
      measured_.size() >= random_start && measured_.begin()->first < measured_.rbegin()->first;
  if (can_learn && missing() != 0) take_by_model();
  for (const Configuration& each : candidates_.at_random(missing())) take(each);
  return batch_;
}

void Search::take(const Configuration& configuration) {
  if (missing() == 0 || !domain_->allows(configuration) || !taken_.insert(configuration).second) return;
  batch_.push_back(configuration);
  pending_.push_back(configuration);
}

void Search::take_by_model() {
  // The better half of what is fitted are the best so far, and the other half a sample of the rest.
  std::vector<Configuration> fitted;
  std::vector<double> times;
  std::size_t left = measured_.size();
  for (const auto& [time, configuration] : measured_) {
    const bool is_drawn = random_() % left-- < max_fitted - fitted.size();
    if (fitted.size() >= max_fitted / 2 && !is_drawn) continue;
    fitted.push_back(configuration);
    times.push_back(time);
  }
  model_.fit(fitted, scores_of(times));

  if (const auto vertex = at_vertex(domain_->axes(), fitted, times)) take(*vertex);
  const std::vector<Configuration> candidates =
      candidates_.around(std::span(fitted).first(std::min(max_parents, fitted.size())));
  for (const std::size_t index : model_.choose(candidates, pending_, missing())) take(candidates[index]);
}

}  // namespace warpsweep
