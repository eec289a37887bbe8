#include "search/candidates.hpp"

#include <bit>
#include <cmath>

namespace warpsweep {
namespace {

constexpr std::size_t max_stock = 8192;
constexpr std::size_t late_search = 256;  // In points.
constexpr std::size_t max_neighbours = 1200;
constexpr std::size_t far_candidates = 400;
constexpr std::size_t near_candidates = 400;
constexpr std::size_t blended_candidates = 1000;
constexpr std::uint64_t max_values_tried = 40;  // Of one axis, for one parent.
// These bound a batch's work where the rules keep few combinations.
constexpr std::uint64_t max_draws = 100'000, max_changes = 10'000;

}  // namespace

std::vector<Configuration> Candidates::at_random(std::size_t count) {
  std::erase_if(stock_, [this](const Configuration& each) { return taken_->contains(each); });
  while (stock_.size() < count) {
    std::vector<Configuration> next = domain_->draw(1, UINT64_MAX);
    if (next.empty()) break;
    if (!taken_->contains(next[0])) stock_.push_back(std::move(next[0]));
  }
  return {stock_.begin(), stock_.begin() + static_cast<std::ptrdiff_t>(std::min(count, stock_.size()))};
}

// On a long ordered axis, steps of every order of magnitude are equally likely.
ValueId Candidates::other_value(std::size_t axis, ValueId value) {
  const auto& [values, is_ordered] = domain_->axes()[axis];
  const auto index = values.find(value);
  if (!index) return value;
  if (!is_ordered || values.size() <= 16) return values[below(values.size())];
  const std::uint64_t step = 1 + below(std::uint64_t{1} << below(std::bit_width(values.size()) + 1));
  return values[below(2) == 0 ? *index - std::min(step, *index) : std::min(*index + step, values.size() - 1)];
}

// Two axes change, or less often more. Taking their values from another valid configuration keeps together
// the axes that a rule or a zip ties to each other.
Configuration Candidates::changed(Configuration parent) {
  const Configuration* donor = !stock_.empty() && below(4) == 0 ? &stock_[below(stock_.size())] : nullptr;
  for (int count = 0; count < 2 || below(2) == 0; ++count) {
    const std::size_t axis = below(parent.size());
    parent[axis] = donor != nullptr ? (*donor)[axis] : other_value(axis, parent[axis]);
  }
  return parent;
}

// Each ordered axis moves part of the way towards, or a little past, its value in two other parents. As the
// parents draw together, these steps shrink with them.
Configuration Candidates::blended(std::span<const Configuration> parents) {
  Configuration child = parents[below(1 + below(parents.size()))];
  for (int round = 0; round < 2; ++round) {
    const Configuration& other = parents[below(parents.size())];
    for (std::size_t axis = 0; axis < child.size(); ++axis) {
      const auto& [values, is_ordered] = domain_->axes()[axis];
      const auto from = values.find(child[axis]), to = values.find(other[axis]);
      if (!is_ordered || !from || !to) continue;
      const double share = std::uniform_real_distribution(-0.4, 0.8)(random_);
      const double place = std::lerp(static_cast<double>(*from), static_cast<double>(*to), share);
      child[axis] =
          values[std::min(static_cast<std::uint64_t>(std::max(place + 0.5, 0.0)), values.size() - 1)];
    }
  }
  return child;
}

std::vector<Configuration> Candidates::around(std::span<const Configuration> parents) {
  // Late in a search the parents seldom change, so one batch's candidates are much like the last one's.
  const std::size_t thinning = taken_->size() > late_search ? 3 : 1;
  std::vector<Configuration> found;
  ConfigurationSet tried;
  const auto offer = [&](const Configuration& each) {
    if (!taken_->contains(each) && !tried.contains(each) && domain_->allows(each))
      found.push_back(*tried.insert(each).first);
  };
  for (const Configuration& parent : parents) {
    if (found.size() >= max_neighbours / thinning) break;
    for (std::size_t axis = 0; axis < parent.size(); ++axis) {
      const ValueList& values = domain_->axes()[axis].values;
      Configuration neighbour = parent;
      for (std::uint64_t i = 0; i < std::min(values.size(), max_values_tried); ++i) {
        neighbour[axis] = values.size() <= max_values_tried ? values[i] : other_value(axis, parent[axis]);
        offer(neighbour);
      }
    }
  }
  const std::size_t room = max_stock - std::min(stock_.size(), max_stock);
  append(stock_, domain_->draw(std::min(far_candidates, room), max_draws));
  const std::size_t wanted = found.size() + near_candidates / thinning;
  for (std::uint64_t i = 0; i < max_changes && found.size() < wanted && !domain_->axes().empty(); ++i)
    offer(changed(parents[below(parents.size())]));
  for (std::size_t i = 0; i < blended_candidates / thinning; ++i) offer(blended(parents));
  std::ranges::shuffle(stock_, random_);
  for (const Configuration& each : stock_ | std::views::take(far_candidates)) offer(each);
  return found;
}

}  // namespace warpsweep
