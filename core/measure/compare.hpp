#pragma once

#include <cstdint>
#include <string>

#include "measure/memory.hpp"
#include "model/descriptor.hpp"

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
// A copy on the host, in an order that depends only on the elements.
Allocation sorted_copy(Region region, Element element);
std::string element_text(Region region, Element element, std::uint64_t index);

}  // namespace warpsweep
