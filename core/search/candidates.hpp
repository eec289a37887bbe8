// The configurations among which the model chooses a batch. A space is too large to predict all of it, so
// they are the neighbours of the best configurations so far, blends of those, and random ones from anywhere.
#pragma once

#include <boost/container_hash/hash.hpp>
#include <random>
#include <unordered_set>

#include "search/domain.hpp"

namespace warpsweep {

using ConfigurationSet = std::unordered_set<Configuration, boost::hash<Configuration>>;

class Candidates {
 public:
  // No candidate is among those `taken`.
  Candidates(Domain& domain, const ConfigurationSet& taken, std::uint64_t seed)
      : domain_(&domain), taken_(&taken), random_(seed) {}

  // Returns fewer only if no others are left.
  std::vector<Configuration> at_random(std::size_t count);
  // The best of the `parents` comes first.
  std::vector<Configuration> around(std::span<const Configuration> parents);

 private:
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

  ValueId other_value(std::size_t axis, ValueId value);
  Configuration blended(std::span<const Configuration> parents);
  Configuration changed(Configuration parent);

  Domain* domain_;
  const ConfigurationSet* taken_;
  std::mt19937_64 random_;
  // Drawn, and not yet taken. The domain draws none twice, so dropping one might leave it unmeasured for
  // ever.
  std::vector<Configuration> stock_;
};

}  // namespace warpsweep
