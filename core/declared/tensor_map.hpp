#pragma once

#include "declared/scope.hpp"

namespace warpsweep {

struct Address {
  std::string buffer;
  std::uint64_t offset = 0;  // In bytes.
};

// The arguments of cuTensorMapEncodeTiled, in its own order and units: innermost first, and strides in bytes.
struct TensorMap {
  static constexpr std::size_t bytes = 128;

  Address start;
  Element element = Element::u8;
  std::string type;
  Shape shape, strides;  // There is no stride for the innermost dimension.
  Shape box, element_strides;
  std::uint64_t swizzle = 0, interleave = 0, l2_promotion = 0;
  bool fills_with_nan = false;

  std::string text() const;
};

// Both throw InputError, and a PointEnded that says which limit the point exceeds. The driver would only say
// "invalid argument".
Address address_of(const PointerTo& pointer, Scope& scope);
TensorMap tensor_map_of(const DeclaredTensorMap& declared, Scope& scope);

}  // namespace warpsweep
