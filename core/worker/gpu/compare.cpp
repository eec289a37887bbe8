#include "worker/gpu/compare.hpp"

#include <fmt/format.h>

#include <boost/sort/block_indirect_sort/block_indirect_sort.hpp>
#include <cstring>
#include <mutex>

#include "model/data_types.hpp"
#include "system/parallel.hpp"
#include "worker/gpu/compare_kernels.hpp"
#include "worker/gpu/elements.hpp"

namespace warpsweep {
namespace {

Element bits_of(Element element) { return static_cast<Element>(__builtin_ctzl(size_of(element))); }

void add(Difference& total, const Difference& part) {
  total = {total.count + part.count, std::min(total.first, part.first),
           std::max(total.max_error, part.max_error)};
}

// `base` is the index of the first element given.
template <class T>
Difference compare_on_host(const T* actual, const T* expected, std::size_t count, std::size_t base,
                           Limits allowed) {
  constexpr std::size_t run = 4096;  // Most runs are equal to the bit, which memcmp sees soonest.
  Difference total;
  std::mutex mutex;
  parallel_ranges(count, 16 * run, [&](std::size_t begin, std::size_t end) {
    Difference found;
    for (std::size_t first = begin; first < end; first += run) {
      const std::size_t last = std::min(first + run, end);
      // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): unequal bits only lead to a closer look.
      if (std::memcmp(actual + first, expected + first, (last - first) * sizeof(T)) == 0) continue;
      for (std::size_t i = first; i < last; ++i)
        compare_element(actual[i], expected[i], base + i, allowed, found);
    }
    const std::scoped_lock lock(mutex);
    add(total, found);
  });
  return total;
}

// Sorts elements by their values, so that two which are nearly equal get the same place whatever their signs.
// Each becomes an unsigned key with the same order, which lets one sort serve every type of a size. NaNs go
// last.
template <class Bits>
void sort_by_value(std::span<Bits> elements, Element element) {
  constexpr auto sign = static_cast<Bits>(Bits{1} << (8 * sizeof(Bits) - 1));
  const auto change_each = [&](const auto& change) {
    parallel_ranges(elements.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) elements[i] = static_cast<Bits>(change(elements[i]));
    });
  };
  const bool is_signed_integer = facts_of(element).is_signed && !is_floating(element);
  if (is_signed_integer) change_each([](Bits bits) { return bits ^ sign; });
  if (is_floating(element)) {
    // E4M3 has no infinity. With a mantissa of one bit, its lowest number takes that place.
    const int mantissa_bits = element == Element::f8_e4m3 ? 1 : facts_of(element).fraction_bits;
    const std::uint64_t minus_infinity =
        std::uint64_t{std::numeric_limits<Bits>::max()} >> mantissa_bits << mantissa_bits;
    change_each([=](Bits bits) { return bits >= sign && bits <= minus_infinity ? ~bits : bits | sign; });
  }
  if (!std::ranges::is_sorted(elements))
    boost::sort::block_indirect_sort(elements.data(), elements.data() + elements.size(), parallel_threads());
  if (is_signed_integer) change_each([](Bits key) { return key ^ sign; });
  if (is_floating(element)) change_each([](Bits key) { return key >= sign ? key ^ sign : ~key; });
}

}  // namespace

Difference compare(Region actual, Region expected, Element element, const Allowance& allowed) {
  if (actual.bytes == 0) return {};
  if (expected.on_device()) return compare_on_device(actual, expected, element, allowed);

  const std::size_t piece_bytes =
      actual.on_device() ? std::min(actual.bytes, std::size_t{64} << 20) : actual.bytes;
  const Allocation download = actual.on_device() ? Allocation(Place::pageable, piece_bytes) : Allocation();
  Difference total;
  for (std::size_t offset = 0; offset < actual.bytes; offset += piece_bytes) {
    const Region piece = actual.part(offset, std::min(piece_bytes, actual.bytes - offset));
    if (download) copy(piece, download.region());
    add(total, with_type(element, [&]<class T>(T) {
          return compare_on_host(reinterpret_cast<const T*>(download ? download.region().data : piece.data),
                                 reinterpret_cast<const T*>(expected.data + offset), piece.bytes / sizeof(T),
                                 offset / sizeof(T), Limits(allowed));
        }));
  }
  return total;
}

Difference compare_bits(Region actual, Region expected, Element element) {
  return compare(actual, expected, bits_of(element), {});
}

bool holds_only(Region region, std::byte value) {
  // It does if its start does, and it equals itself shifted by the length of that start.
  std::array<std::byte, 16> start{};
  start.fill(value);
  const std::size_t shift = std::min(start.size(), region.bytes), rest = region.bytes - shift;
  copy(region.first(shift), {start.data(), shift});
  return std::ranges::count(start, value) == std::ssize(start) &&
         compare_bits(region.part(shift, rest), region.first(rest), Element::u8).count == 0;
}

Allocation sorted_copy(Region region, Element element) {
  Allocation sorted = clone(region, Place::pageable);
  with_type(bits_of(element), [&]<class Bits>(Bits) {
    if constexpr (std::is_unsigned_v<Bits>) sort_by_value(sorted.region().as<Bits>(), element);
  });
  return sorted;
}

std::string element_text(Region region, Element element, std::uint64_t index) {
  return with_type(element, [&]<class T>(T) {
    const T value = value_at<T>(region, index);
    if constexpr (std::is_arithmetic_v<T>) {
      return fmt::format("{}", +value);
    } else {
      return fmt::format("{}", static_cast<float>(value));
    }
  });
}

}  // namespace warpsweep
