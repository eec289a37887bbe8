// Turns configurations into coordinates in which similar ones lie close together. Each coordinate is a guess
// at what may decide a kernel's time, and the model learns from the times how much it really does.
#pragma once

#include "search/domain.hpp"

namespace warpsweep {

struct Feature {
  enum class Kind : std::uint8_t {
    rank,          // The value's place in its axis, from 0 to 1.
    power_of_two,  // Whether the value is one.
    identity       // The value itself, which is either the same as another or different.
  };

  Kind kind;
  std::size_t axis;
  double usual_weight;  // The median of the prior of its weight in the squared distance.
};

class Features {
 public:
  explicit Features(const std::vector<SearchAxis>& axes);

  // Those of the kind `identity` come last.
  const std::vector<Feature>& all() const { return features_; }
  std::vector<double> of(const Configuration& configuration) const;

 private:
  const std::vector<SearchAxis>* axes_;
  std::vector<Feature> features_;
};

}  // namespace warpsweep
