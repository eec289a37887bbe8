// The types that a buffer can hold, and seeded random values of them.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "warpsweep/abi.h"

#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
#include <xmmintrin.h>
#endif

// Declared here so that only the plugins that use them pay for their headers.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace warpsweep {
namespace detail {

// How many of the members x, y, z and w a type has, all of one type.
template <class T>
constexpr std::size_t count_components() {
  using X = decltype(T::x);
  constexpr bool y = requires(T vector, X* same) { same = &vector.y; };
  constexpr bool z = requires(T vector, X* same) { same = &vector.z; };
  constexpr bool w = requires(T vector, X* same) { same = &vector.w; };
  return !y ? 1 : !z ? 2 : !w ? 3 : 4;
}

// A vector such as float4, or a complex number, is `lanes` components of one type.
template <class T>
struct Components {
  using Type = T;
  static constexpr std::size_t lanes = 1;
};
template <class T>
  requires(sizeof(T::x) != 0) && (sizeof(T) == count_components<T>() * sizeof(T::x))
struct Components<T> {
  using Type = decltype(T::x);
  static constexpr std::size_t lanes = count_components<T>();
};
template <class T>
  requires requires(T value) {
    typename T::value_type;
    value.imag();
  }
struct Components<T> {
  using Type = typename T::value_type;
  static constexpr std::size_t lanes = 2;
};

constexpr std::uint64_t split_mix_step = 0x9E3779B97F4A7C15;

// SplitMix64's mixing but for its last step, which leaves the upper 31 bits as they are.
__host__ __device__ constexpr std::uint64_t mix_upper_bits(std::uint64_t state) {
  state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9;
  return (state ^ (state >> 27)) * 0x94D049BB133111EB;
}

constexpr float fraction_of(std::uint64_t bits) {
  return static_cast<float>(static_cast<std::int32_t>(bits >> 40)) * 0x1p-24F;
}

}  // namespace detail

// Word `index` of the SplitMix64 sequence that starts at `key`. Any thread can compute any word, so
// generated inputs do not depend on the number of cores.
__host__ __device__ constexpr std::uint64_t random_bits(std::uint64_t key, std::uint64_t index) {
  const std::uint64_t bits = detail::mix_upper_bits(key + (index + 1) * detail::split_mix_step);
  return bits ^ (bits >> 31);
}

// Integers and bools take any value; floating-point numbers lie between 0 and 1.
template <class T>
T random_value(std::uint64_t key, std::uint64_t index) {
  const std::uint64_t bits = random_bits(key, index);
  using Component = typename detail::Components<T>::Type;
  if constexpr (!std::is_same_v<T, Component>) {
    constexpr std::size_t lanes = detail::Components<T>::lanes;
    Component components[lanes];
    for (std::size_t i = 0; i < lanes; ++i) components[i] = random_value<Component>(key, index * lanes + i);
    T vector;
    __builtin_memcpy(static_cast<void*>(&vector), components, sizeof(T));
    return vector;
  } else if constexpr (std::is_same_v<T, bool>) {
    return (bits & 1) != 0;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(bits);
  } else if constexpr (std::is_same_v<T, double>) {
    return static_cast<double>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-53;
  } else {
    return static_cast<T>(detail::fraction_of(bits));
  }
}

namespace detail {

template <class T>
constexpr std::uint32_t element_type() {
  if constexpr (!std::is_same_v<T, typename Components<T>::Type>) {
    return WARPSWEEP_VECTOR(element_type<typename Components<T>::Type>(), Components<T>::lanes);
  } else if constexpr (std::is_integral_v<T>) {
    return (std::is_signed_v<T> ? WARPSWEEP_I8 : WARPSWEEP_U8) + __builtin_ctz(sizeof(T));
  } else if constexpr (std::is_same_v<T, __half>) {
    return WARPSWEEP_F16;
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return WARPSWEEP_BF16;
  } else if constexpr (std::is_same_v<T, __nv_fp8_e4m3>) {
    return WARPSWEEP_F8_E4M3;
  } else if constexpr (std::is_same_v<T, __nv_fp8_e5m2>) {
    return WARPSWEEP_F8_E5M2;
  } else if constexpr (std::is_same_v<T, float>) {
    return WARPSWEEP_F32;
  } else {
    static_assert(
        std::is_same_v<T, double>,
        "a buffer holds integers, bools, floating-point numbers, or vectors or complex numbers of those");
    return WARPSWEEP_F64;
  }
}

// The key of a buffer's random values. warpsweep's own fills use it too.
inline std::uint64_t random_key(std::uint64_t seed, std::uint64_t stream) {
  return random_bits(random_bits(0, seed), stream);
}

template <class T>
void fill_random(T* data, std::uint64_t key, std::size_t begin, std::size_t end) {
  for (std::size_t i = begin; i < end; ++i) data[i] = random_value<T>(key, i);
}

#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
// AVX-512 multiplies words of 64 bits, which makes the same values several times as fast. Whole cache lines
// are then stored past the cache, since an ordinary store would first read them.
__attribute__((target("avx512f,avx512dq,avx512vl"), flatten)) inline void fill_random_widely(
    float* data, std::uint64_t key, std::size_t begin, std::size_t end) {
  constexpr std::size_t line_bytes = 64, batch = 64;
  for (; begin < end && reinterpret_cast<std::uintptr_t>(data + begin) % line_bytes != 0; ++begin)
    data[begin] = random_value<float>(key, begin);
  for (; begin + batch <= end; begin += batch) {
    alignas(line_bytes) float values[batch];
    std::uint64_t state = key + begin * split_mix_step;
    for (float& value : values) value = fraction_of(mix_upper_bits(state += split_mix_step));
    for (std::size_t i = 0; i < batch; i += 4) _mm_stream_ps(data + begin + i, _mm_load_ps(values + i));
  }
  _mm_sfence();
  fill_random<float>(data, key, begin, end);
}

inline void fill_random(float* data, std::uint64_t key, std::size_t begin, std::size_t end) {
  (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")
       ? fill_random_widely
       : fill_random<float>)(data, key, begin, end);
}
#endif

}  // namespace detail
}  // namespace warpsweep
