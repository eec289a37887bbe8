// What a search chooses from. It is never listed, since it may hold 10^18 combinations: the search can only
// ask whether a configuration is valid, and for random valid ones.
#pragma once

#include <span>

#include "model/values.hpp"

namespace warpsweep {

// A value for each axis, or no_value where the axis does not apply.
using Configuration = std::vector<ValueId>;

struct SearchAxis {
  ValueList values;
  bool is_ordered = false;  // Its values are numbers, in ascending or descending order.

  // Joins the lists, and sorts their values if they are numbers.
  SearchAxis(std::span<const ValueList> lists, const ValuePool& pool);
  // On such an axis, a search seldom meets one value twice.
  bool is_long() const { return is_ordered && values.size() > 64; }
};

class Domain {
 public:
  virtual ~Domain() = default;

  virtual const std::vector<SearchAxis>& axes() const = 0;
  virtual bool allows(const Configuration& configuration) = 0;
  // Goes on through all combinations in a random order, and returns the next `count` valid ones. It returns
  // fewer if it has looked at `max_tries` combinations, or if none is left.
  virtual std::vector<Configuration> draw(std::size_t count, std::uint64_t max_tries) = 0;
};

// Turns configurations into coordinates in which similar ones lie close together. Each coordinate is a guess
// at what may decide a kernel's time, and the model learns from the times how much it really does.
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
