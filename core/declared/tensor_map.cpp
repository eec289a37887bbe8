#include "declared/tensor_map.hpp"

#include <fmt/ranges.h>

#include "model/outcome.hpp"

namespace warpsweep {
namespace {

template <class... Arguments>
void require(bool holds, const TensorMap& map, fmt::format_string<Arguments...> format,
             Arguments&&... arguments) {
  if (!holds)
    end_point(Status::skipped, "the tensor map of {} {}", map.start.buffer,
              fmt::format(format, std::forward<Arguments>(arguments)...));
}

Shape innermost_first(const Expressions& list, Scope& scope) {
  return each_of(std::views::reverse(list), [&](const Expression& each) { return scope.count(each); });
}

// A copy only moves bytes, so a vector can pass for an integer of its size.
Element element_of(const Buffer& buffer, const TensorMap& map) {
  if (buffer.lanes == 1) return buffer.element;
  for (const Element each : {Element::u16, Element::u32, Element::u64}) {
    if (size_of(each) == buffer.item_bytes()) return each;
  }
  require(false, map, "cannot have elements of {} bytes; give the buffer the type of one lane",
          buffer.item_bytes());
  return buffer.element;
}

void check_modes(const TensorMap& map) {
  const auto require_among = [&](const char* key, std::uint64_t value, const Shape& choices) {
    require(std::ranges::count(choices, value) != 0, map, "has the `{}` {}, which is none of {}", key, value,
            fmt::join(choices, ", "));
  };
  require_among("swizzle", map.swizzle, map.interleave == 32 ? Shape{32} : Shape{0, 32, 64, 128});
  require_among("interleave", map.interleave, map.shape.size() < 3 ? Shape{0} : Shape{0, 16, 32});
  require_among("l2_promotion", map.l2_promotion, {0, 64, 128, 256});
  require(map.type.empty() || map.element == Element::f32, map,
          "has the `type` {}, which is for a buffer of floats", map.type);
  require(!map.fills_with_nan || (is_floating(map.element) && size_of(map.element) > 1), map,
          "cannot fill {} with NaN", name_of(map.element));
}

void check_box(const TensorMap& map) {
  constexpr std::uint64_t max_extent = 256, max_element_stride = 8, unit = 16;
  for (std::size_t i = 0; i < map.box.size(); ++i) {
    require(map.box[i] >= 1 && map.box[i] <= max_extent, map,
            "has the extent {} in its `box`; each must be from 1 to {}", map.box[i], max_extent);
    require(map.element_strides[i] >= 1 && map.element_strides[i] <= max_element_stride, map,
            "has an element stride of {}; each must be from 1 to {}", map.element_strides[i],
            max_element_stride);
  }
  if (map.interleave != 0) return;
  const std::uint64_t row = map.box[0] * size_of(map.element);
  require(row % unit == 0, map, "has a `box` whose last extent takes {} bytes, which is no multiple of {}",
          row, unit);
  require(map.swizzle == 0 || row <= map.swizzle, map,
          "has a `box` whose last extent takes {} bytes, which is more than its `swizzle` of {}", row,
          map.swizzle);
}

void check_layout(const TensorMap& map, std::uint64_t buffer_bytes) {
  const std::uint64_t unit = std::max<std::uint64_t>(map.interleave, 16);
  require(map.start.offset % unit == 0, map, "starts at byte {}, which is no multiple of {}",
          map.start.offset, unit);
  __uint128_t end = map.start.offset + size_of(map.element);
  for (std::size_t i = 0; i < map.shape.size(); ++i) {
    const std::uint64_t stride = i == 0 ? size_of(map.element) : map.strides[i - 1];
    require(map.shape[i] >= 1 && map.shape[i] <= 1ULL << 32, map,
            "has the extent {}; each must be from 1 to 2^32", map.shape[i]);
    require(i == 0 || (stride % unit == 0 && stride < 1ULL << 40), map,
            "has a stride of {} bytes; each must be a multiple of {}, and below 2^40", stride, unit);
    end += __uint128_t{stride} * (map.shape[i] - 1);
  }
  require(end <= buffer_bytes, map, "reaches byte {}, and the buffer has {}", end, buffer_bytes);
}

}  // namespace

std::string TensorMap::text() const {
  return fmt::format("{}+{} {} {} {} {} {} {} {} {} {}", start.buffer, start.offset, type, shape, strides,
                     box, element_strides, swizzle, interleave, l2_promotion, fills_with_nan);
}

Address address_of(const PointerTo& pointer, Scope& scope) {
  if (!pointer.offset) return {pointer.buffer};
  const std::uint64_t offset = scope.count(*pointer.offset);
  if (offset > scope.length(pointer.buffer))
    end_point(Status::skipped, "{0} + {1} lies beyond the end of {0}, which has {2}", pointer.buffer, offset,
              counted(scope.length(pointer.buffer), "element"));
  return {pointer.buffer, offset * scope.buffer(pointer.buffer).item_bytes()};
}

TensorMap tensor_map_of(const DeclaredTensorMap& declared, Scope& scope) {
  constexpr std::size_t max_rank = 5;
  const auto bytes = [&](const std::optional<Expression>& given) { return given ? scope.count(*given) : 0; };
  const Buffer buffer = scope.buffer(declared.start.buffer);
  const Shape& own = scope.shape(buffer.name);
  TensorMap map{.start = address_of(declared.start, scope),
                .type = declared.type,
                .shape = declared.shape.empty() ? Shape(own.rbegin(), own.rend())
                                                : innermost_first(declared.shape, scope),
                .strides = innermost_first(declared.strides, scope),
                .box = innermost_first(declared.box, scope),
                .element_strides = innermost_first(declared.element_strides, scope),
                .swizzle = bytes(declared.swizzle),
                .interleave = bytes(declared.interleave),
                .l2_promotion = bytes(declared.l2_promotion),
                .fills_with_nan = declared.fills_with_nan};
  map.element = element_of(buffer, map);
  const std::size_t rank = map.shape.size();
  require(rank <= max_rank, map, "has {} dimensions, and the limit is {}", rank, max_rank);
  if (map.element_strides.empty()) map.element_strides.assign(rank, 1);
  if (map.strides.empty())
    std::exclusive_scan(map.shape.begin(), map.shape.end(), std::back_inserter(map.strides), std::uint64_t{1},
                        std::multiplies());
  for (const auto& [key, list] :
       {std::pair("box", &map.box), {"strides", &map.strides}, {"element_strides", &map.element_strides}})
    require(list->size() == rank, map, "has {} in its `shape`, and {} in its `{}`",
            counted(rank, "dimension"), list->size(), key);
  require(map.strides[0] == 1, map, "has {} as the last of its `strides`, which must be 1", map.strides[0]);
  map.strides.erase(map.strides.begin());
  for (std::uint64_t& stride : map.strides)
    stride = std::min<std::uint64_t>(stride, 1ULL << 56) * buffer.item_bytes();

  check_modes(map);
  check_box(map);
  check_layout(map, length_of(own) * buffer.item_bytes());
  return map;
}

}  // namespace warpsweep
