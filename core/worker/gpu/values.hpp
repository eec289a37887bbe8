// Looks at a region's values and changes them, wherever the region is.
#pragma once

#include <cfloat>

#include "model/descriptor.hpp"
#include "worker/gpu/memory.hpp"

namespace warpsweep {

struct Extent {
  std::uint64_t finite = 0, not_finite = 0;
  // Of the finite elements.
  double lowest = DBL_MAX, highest = -DBL_MAX;

  double largest_magnitude() const { return finite == 0 ? 0 : std::max(-lowest, highest); }
};

Extent extent_of(Region region, Element element);
// Some thousand elements that are spread over a region. Regions of one length give those of the same places.
std::vector<double> some_values(Region region, Element element);

// The rest are for reals, and leave those alone that are not finite. `key` seeds their choices.

// Multiplies each value by a factor of its own between 1 - step and 1 + step, but keeps it within `extent`.
void nudge(Region region, Element element, double step, const Extent& extent, std::uint64_t key);

// Turns each value x into sign * (|x| + offset * largest) * factor, where `largest` is the region's largest
// magnitude.
struct Distortion {
  enum class Sign : std::uint8_t { own, positive, negative, random };

  Sign sign = Sign::own;
  double offset = 0;
  double factor = 1;
  // Only one value in so many gets the factor. Loops go wrong at their ends, so the first and the last value
  // are then as large as any, and positive unless they keep their own signs.
  std::uint32_t one_in = 1;
};

void distort(Region region, Element element, const Distortion& distortion, std::uint64_t key);

}  // namespace warpsweep
