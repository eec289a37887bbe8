#include "search/features.hpp"

#include <bit>

namespace warpsweep {
namespace {

constexpr double rank_weight = 0.5;
constexpr double two_values_weight = 0.1;
constexpr double identity_weight = 0.08;
constexpr double power_of_two_weight = 0.15;

}  // namespace

Features::Features(const std::vector<SearchAxis>& axes) : axes_(&axes) {
  using enum Feature::Kind;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const ValueList& values = axes[i].values;
    if (values.size() < 2) continue;
    if (values.size() == 2 || !axes[i].is_ordered) {
      features_.push_back({identity, i, two_values_weight});
      continue;
    }
    features_.push_back({rank, i, rank_weight});
    if (!axes[i].is_long()) features_.push_back({identity, i, identity_weight});
    if (values.size() > 4 && values[0] >= min_integer)
      features_.push_back({power_of_two, i, power_of_two_weight});
  }
  std::ranges::stable_partition(features_, [](const Feature& each) { return each.kind != identity; });
}

// Where an axis does not apply, it lies in the middle.
std::vector<double> Features::of(const Configuration& configuration) const {
  std::vector<double> ranks, coordinates;
  for (std::size_t i = 0; i < configuration.size(); ++i) {
    const auto index = (*axes_)[i].values.find(configuration[i]);
    ranks.push_back(index ? static_cast<double>(*index) : -1);
  }
  coordinates.reserve(features_.size());
  for (const auto& [kind, axis, weight] : features_) {
    const ValueId value = configuration[axis];
    const double rank = ranks[axis], last = static_cast<double>((*axes_)[axis].values.size() - 1);
    switch (kind) {
      case Feature::Kind::rank: coordinates.push_back(rank < 0 ? 0.5 : rank / last); break;
      case Feature::Kind::power_of_two:
        coordinates.push_back(value > 0 && std::has_single_bit(static_cast<std::uint64_t>(value)) ? 1 : 0);
        break;
      case Feature::Kind::identity: coordinates.push_back(rank); break;
    }
  }
  return coordinates;
}

}  // namespace warpsweep
