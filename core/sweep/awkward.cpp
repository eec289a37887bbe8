#include "sweep/awkward.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpsweep {
namespace {

bool is_length(const Parameter& parameter) {
  return parameter.kind == Kind::integer && !parameter.tuning &&
         (parameter.name == "size" || parameter.sizes_buffer);
}

Strings allowed(const Parameter& parameter, const std::vector<std::int64_t>& lengths) {
  Strings values;
  for (const std::int64_t length : lengths) {
    const bool in_range = length >= parse<std::int64_t>(parameter.minimum).value_or(1) &&
                          length <= parse<std::int64_t>(parameter.maximum).value_or(length);
    if (in_range) values.push_back(std::to_string(length));
  }
  return values;
}

}  // namespace

std::string awkward_axes(const Descriptor& plugin) {
  // Lengths multiply, so several get few values each.
  const std::vector<std::int64_t> lengths =
      std::ranges::count_if(plugin.parameters, is_length) > 1
          ? std::vector<std::int64_t>{1, 33, 128, 263}
          : std::vector<std::int64_t>{1, 2, 7, 31, 33, 256, 1023, 1025, 4096, 100003};
  std::string axes;
  for (const Parameter& parameter : plugin.parameters) {
    const Strings values = is_length(parameter) ? allowed(parameter, lengths) : Strings();
    if (!values.empty()) axes += fmt::format("{}: [{}], ", parameter.name, join(values));
  }
  Strings blocks = split("1 5 32 96 256 1024 3x5 8x32 32x32 4x3x2");
  for (const Variant& variant : plugin.variants) {
    if (!contains(blocks, to_string(variant.block))) blocks.push_back(to_string(variant.block));
  }
  return fmt::format("{{{}block: [{}], memory: [global, pinned, zero-copy]}}", axes, join(blocks));
}

}  // namespace warpsweep
