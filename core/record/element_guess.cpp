#include "record/element_guess.hpp"

#include "model/data_types.hpp"

namespace warpsweep {
namespace {

// An array of reals has few numbers that are not normal, and most have exponents within `reach` of the
// median. The low bits of a wider type are spread evenly instead, or else are often all zero.
bool looks_like(const DataType& type, std::uint64_t reach, std::string_view sample) {
  const std::size_t bytes = type.bytes();
  const int fraction_bits = facts_of(type.element).fraction_bits;
  const std::uint64_t highest =
      (std::uint64_t{1} << (8 * bytes - 1 - static_cast<std::size_t>(fraction_bits))) - 1;
  std::vector<std::uint64_t> exponents;
  std::size_t abnormal = 0, in_even_places = 0;
  for (std::size_t i = 0; i < sample.size() / bytes; ++i) {
    const auto bits = number_at<std::uint64_t>(sample.substr(i * bytes, bytes));
    if (bits << (65 - 8 * bytes) == 0) continue;
    const std::uint64_t exponent = exponents.emplace_back(bits >> fraction_bits & highest);
    abnormal += exponent == 0 || exponent == highest ? 1 : 0;
    in_even_places += i % 2 == 0 ? 1 : 0;
  }
  if (in_even_places * 7 <= exponents.size() * 3 || abnormal * 100 > exponents.size()) return false;
  if (bytes == 2 && in_even_places * 7 > exponents.size() * 6) return false;  // Integers under 2^16.
  std::ranges::sort(exponents);
  const std::uint64_t median = exponents[exponents.size() / 2];
  const auto near = std::ranges::count_if(exponents, [&](std::uint64_t each) {
    return std::max(each, median) - std::min(each, median) <= reach;
  });
  return near * 10 >= std::ssize(exponents) * 9;
}

}  // namespace

// The upper halves of narrow reals look like wide ones, so the narrow types come first.
std::string guess_element_type(std::string_view sample) {
  for (const auto& [name, reach] :
       {std::pair("__nv_bfloat16", 8U), {"__half", 4U}, {"float", 24U}, {"double", 48U}}) {
    if (looks_like(*find_data_type(name), reach, sample)) return name;
  }
  return "uint8_t";
}

}  // namespace warpsweep
