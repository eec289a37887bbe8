#pragma once

#include "model/descriptor.hpp"
#include "worker/gpu/memory.hpp"

namespace warpsweep {

struct Difference {
  std::uint64_t count = 0;           // The number of elements outside the tolerance.
  std::uint64_t first = UINT64_MAX;  // The lowest index among them.
  double max_error = 0;              // The largest finite |actual - expected| of all elements.
};

// Compares every element: on the device if both regions are there, and on the host otherwise. `expected`
// is in device memory only if `actual` is. Both are aligned to 16 bytes.
Difference compare(Region actual, Region expected, Element element, Tolerance allowed);
// The same by bit pattern.
Difference compare_bits(Region actual, Region expected, Element element);

bool holds_only(Region region, std::byte value);
// A copy on the host, in ascending order.
Allocation sorted_copy(Region region, Element element);

struct Magnitudes {
  std::uint64_t finite = 0, not_finite = 0;
  double largest = 0, second = 0;  // The two largest distinct magnitudes among the finite elements.

  void note(double magnitude) {
    if (magnitude != largest) second = std::max(second, std::min(magnitude, largest));
    largest = std::max(largest, magnitude);
  }
};

// The region is on the host.
Magnitudes magnitudes_of(Region region, Element element);
// The magnitudes of about `count` elements that are spread over a region on the host.
std::vector<double> some_magnitudes(Region region, Element element, std::size_t count);
std::string element_text(Region region, Element element, std::uint64_t index);

}  // namespace warpsweep
