#pragma once

#include "model/descriptor.hpp"
#include "worker/gpu/memory.hpp"

namespace warpsweep {

struct Difference {
  std::uint64_t count = 0;           // The number of elements outside the tolerance.
  std::uint64_t first = UINT64_MAX;  // The lowest index among them.
  double max_error = 0;              // The largest finite |actual - expected| of all elements.
};

// A distance, as the exponent and the first five bits of the fraction of a double. Larger ones have larger
// codes.
using Margin = std::uint16_t;

// How far each element may lie from its expected value.
struct Allowance {
  Tolerance tolerance;
  Region margins;  // Empty, or a Margin to add for each element. They lie where the expected values do.
};

// Compares every element: on the device if both regions are there, and on the host otherwise. `expected`
// is in device memory only if `actual` is. Both are aligned to 16 bytes.
Difference compare(Region actual, Region expected, Element element, const Allowance& allowed);
// The same by bit pattern.
Difference compare_bits(Region actual, Region expected, Element element);

// Whether `holds(bytes)` is true of a whole region. Its start nearly always settles that, so it is tried
// first.
template <class Test>
bool holds_throughout(std::size_t bytes, const Test& holds) {
  return holds(std::min<std::size_t>(bytes, 4096)) && holds(bytes);
}

bool holds_only(Region region, std::byte value);
// A copy on the host, in ascending order.
Allocation sorted_copy(Region region, Element element);

std::string element_text(Region region, Element element, std::uint64_t index);

}  // namespace warpsweep
