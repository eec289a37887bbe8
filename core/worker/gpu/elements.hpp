// When two elements agree. The host and the device compare by this one rule.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cfloat>
#include <cstring>
#include <type_traits>

#include "worker/gpu/compare.hpp"

namespace warpsweep {

// Calls `visit(T{})` with the C++ type of `element`.
#ifdef __NVCC__
#pragma nv_exec_check_disable  // The host may pass a visitor that the device cannot call.
#endif
template <class Visitor>
__host__ __device__ auto with_type(Element element, const Visitor& visit) {
  switch (element) {
    case Element::u8: return visit(std::uint8_t{});
    case Element::u16: return visit(std::uint16_t{});
    case Element::u32: return visit(std::uint32_t{});
    case Element::u64: return visit(std::uint64_t{});
    case Element::i8: return visit(std::int8_t{});
    case Element::i16: return visit(std::int16_t{});
    case Element::i32: return visit(std::int32_t{});
    case Element::i64: return visit(std::int64_t{});
    case Element::f16: return visit(__half{});
    case Element::bf16: return visit(__nv_bfloat16{});
    case Element::f32: return visit(float{});
    case Element::f8_e4m3: return visit(__nv_fp8_e4m3{});
    case Element::f8_e5m2: return visit(__nv_fp8_e5m2{});
    case Element::f64: break;
  }
  return visit(double{});
}

template <class T>
__host__ __device__ double widen(T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<double>(value);
  } else {
    return static_cast<float>(value);
  }
}

constexpr int bits_below_margin = 47;

// Rounds up.
__host__ __device__ inline Margin margin_of(double distance) {
  constexpr double largest = 0x1p1023;
  if (distance > largest) distance = largest;
  std::uint64_t bits = 0;
  memcpy(&bits, &distance, sizeof(bits));
  return static_cast<Margin>((bits + (std::uint64_t{1} << bits_below_margin) - 1) >> bits_below_margin);
}

__host__ __device__ inline double size_of_margin(Margin margin) {
  const std::uint64_t bits = std::uint64_t{margin} << bits_below_margin;
  double distance = 0;
  memcpy(&distance, &bits, sizeof(distance));
  return distance;
}

// An Allowance, in a form that kernels can use.
struct Limits {
  Tolerance tolerance;
  const Margin* margins;

  explicit Limits(const Allowance& allowed)
      : tolerance(allowed.tolerance),
        margins(allowed.margins.bytes == 0 ? nullptr : allowed.margins.as<Margin>().data()) {}

  __host__ __device__ double at(std::uint64_t index, double expected) const {
    const double margin = margins == nullptr ? 0 : size_of_margin(margins[index]);
    return margin + tolerance.absolute + tolerance.relative * (expected < 0 ? -expected : expected);
  }
};

// Adds one pair of elements to `found`. NaN and infinity agree only with themselves.
template <class T>
__host__ __device__ void compare_element(T actual, T expected, std::uint64_t index, const Limits& allowed,
                                         Difference& found) {
  const double have = widen(actual), want = widen(expected);
  double error = 0;
  if constexpr (std::is_integral_v<T>) {
    // Subtracted as integers: two that differ may be the same double.
    const auto larger = static_cast<std::uint64_t>(actual > expected ? actual : expected);
    error = static_cast<double>(larger - static_cast<std::uint64_t>(actual > expected ? expected : actual));
  } else {
    if (have == want || (have != have && want != want)) return;  // NOLINT(misc-redundant-expression)
    error = have > want ? have - want : want - have;
  }
  const bool finite = error <= DBL_MAX;
  if (finite && error > found.max_error) found.max_error = error;
  if (finite && error <= allowed.at(index, want)) return;
  ++found.count;
  if (index < found.first) found.first = index;
}

}  // namespace warpsweep
