#include "worker/gpu/fill.hpp"

#include <numbers>
#include <warpsweep/detail/elements.hpp>

#include "system/parallel.hpp"
#include "worker/gpu/elements.hpp"

namespace warpsweep {
namespace {

template <class T, class Make>
void generate(Region region, const Make& make) {
  parallel_ranges(region.bytes / sizeof(T), 1 << 14, [=](std::size_t begin, std::size_t end) {
    T* data = reinterpret_cast<T*>(region.data);
    for (std::size_t i = begin; i < end; ++i) data[i] = static_cast<T>(make(i));
  });
}

void convert(const ArrayFile& file, Region region, Element element) {
  const Allocation stored(Place::pageable, region.bytes / size_of(element) * size_of(file.element));
  read_array(file, {stored.region().data, stored.region().bytes});
  with_type(file.element, [&]<class From>(From) {
    with_type(element, [from = reinterpret_cast<const From*>(stored.region().data), region]<class To>(To) {
      if constexpr (!std::is_integral_v<From> && !std::is_integral_v<To>)
        generate<To>(region, [=](std::size_t i) { return widen(from[i]); });
    });
  });
}

// By the Box-Muller transform. An integer is the nearest one of its type.
template <class T>
void fill_normally(Region region, const DeclaredBuffer& buffer, Scope& scope, std::uint64_t key) {
  const double mean = buffer.mean ? scope.real(*buffer.mean) : 0, deviation = scope.real(*buffer.deviation);
  if (deviation < 0) throw InputError("the fill of buffer {} has a negative deviation", buffer.name);
  const bool is_bool = scope.type(buffer.type).name == "bool";
  generate<T>(region, [=](std::size_t i) {
    const double radius = std::sqrt(-2 * std::log(1 - random_value<double>(key, 2 * i)));
    const double value =
        mean + deviation * radius * std::cos(2 * std::numbers::pi * random_value<double>(key, 2 * i + 1));
    if constexpr (std::is_integral_v<T>) {
      return std::clamp<long double>(std::round(value), std::numeric_limits<T>::min(),
                                     is_bool ? 1 : std::numeric_limits<T>::max());
    } else {
      return value;
    }
  });
}

// Both ends are included.
template <class T>
void fill_integers(Region region, const DeclaredBuffer& buffer, Scope& scope, std::uint64_t key) {
  const bool is_bool = scope.type(buffer.type).name == "bool";
  const __int128_t lowest = std::numeric_limits<T>::min(),
                   highest = is_bool ? 1 : std::numeric_limits<T>::max();
  const auto bound = [&](const Expression& formula) -> __int128_t {
    const Value value = scope.number(formula);
    const auto* whole = std::get_if<std::int64_t>(&value);
    if (whole != nullptr && *whole >= lowest && *whole <= highest) return *whole;
    throw InputError("the fill {} of buffer {} is not a value of {}", quote(formula.text), buffer.name,
                     scope.type(buffer.type).name);
  };
  const __int128_t from = !buffer.from ? lowest : bound(*buffer.from);
  const __int128_t to = !buffer.from ? highest : !buffer.to ? from : bound(*buffer.to);
  if (to < from) throw InputError("the fill of buffer {} ends below its start", buffer.name);
  const auto count = static_cast<__uint128_t>(to - from + 1);
  generate<T>(region, [=](std::size_t i) {
    return from + static_cast<__int128_t>(random_bits(key, i) * count >> 64);
  });
}

template <class T>
void fill_reals(Region region, const DeclaredBuffer& buffer, Scope& scope, std::uint64_t key) {
  const double from = !buffer.from ? -1 : scope.real(*buffer.from);
  const double to = !buffer.from ? 1 : !buffer.to ? from : scope.real(*buffer.to);
  generate<T>(region, [=](std::size_t i) { return from + (to - from) * random_value<double>(key, i); });
}

}  // namespace

void fill_from_file(Region region, const Buffer& buffer, const ArrayFile& array) {
  std::size_t filled = std::min(length_of(array.shape) * buffer.item_bytes(), region.bytes);
  if (array.element == buffer.element) {
    read_array(array, {region.data, filled});
  } else {
    convert(array, region.first(filled), buffer.element);
  }
  for (; filled < region.bytes; filled *= 2) {
    const std::size_t more = std::min(filled, region.bytes - filled);
    copy(region.first(more), region.part(filled, more));
  }
}

void fill_as_declared(Region region, const DeclaredBuffer& buffer, Scope& scope, std::uint64_t key) {
  with_type(scope.type(buffer.type).element, [&]<class T>(T) {
    if (buffer.deviation) {
      fill_normally<T>(region, buffer, scope, key);
    } else if constexpr (std::is_integral_v<T>) {
      fill_integers<T>(region, buffer, scope, key);
    } else {
      fill_reals<T>(region, buffer, scope, key);
    }
  });
}

}  // namespace warpsweep
