// The types that a buffer can hold, and seeded random values of them.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <type_traits>

#include "warpsweep/abi.h"

// Declared here so that only the plugins that use them pay for their headers.
struct __half;         // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace warpsweep {

// Word `index` of the SplitMix64 sequence that starts at `key`. Any thread can compute any word, so
// generated inputs do not depend on the number of cores.
__host__ __device__ constexpr std::uint64_t random_bits(std::uint64_t key, std::uint64_t index) {
  std::uint64_t bits = key + (index + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// Integers and bools take any value; floating-point numbers lie between 0 and 1.
template <class T>
T random_value(std::uint64_t key, std::uint64_t index) {
  const std::uint64_t bits = random_bits(key, index);
  if constexpr (std::is_same_v<T, bool>) {
    return (bits & 1) != 0;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(bits);
  } else if constexpr (std::is_same_v<T, double>) {
    return static_cast<double>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-53;
  } else {
    return static_cast<T>(static_cast<float>(static_cast<std::int32_t>(bits >> 40)) * 0x1p-24F);
  }
}

namespace detail {

template <class T>
constexpr std::uint32_t element_type() {
  if constexpr (std::is_integral_v<T>) {
    return (std::is_signed_v<T> ? WARPSWEEP_I8 : WARPSWEEP_U8) + __builtin_ctz(sizeof(T));
  } else if constexpr (std::is_same_v<T, __half>) {
    return WARPSWEEP_F16;
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return WARPSWEEP_BF16;
  } else if constexpr (std::is_same_v<T, float>) {
    return WARPSWEEP_F32;
  } else {
    static_assert(std::is_same_v<T, double>,
                  "a buffer holds integers, __half, __nv_bfloat16, float or double");
    return WARPSWEEP_F64;
  }
}

}  // namespace detail
}  // namespace warpsweep
