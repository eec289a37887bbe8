#include "record/spelling.hpp"

#include <cmath>

#include "declared/launches.hpp"

namespace warpsweep {
namespace {

std::int64_t signed_number_in(std::string_view bytes) {
  const std::size_t unused_bits = 64 - 8 * bytes.size();
  return static_cast<std::int64_t>(number_at<std::uint64_t>(bytes) << unused_bits) >> unused_bits;
}

// A point marks a number as real, except where an exponent makes it a whole one of 64 bits.
template <class Real>
std::optional<std::string> spell_real(Real number) {
  const double size = std::abs(number);
  if (!(std::isnormal(number) || (number == 0 && !std::signbit(number))) || (size >= 1e15 && size < 1e19))
    return std::nullopt;
  std::string text = fmt::format("{}", number);
  if (!has_text(text, ".")) text.insert(std::min(text.find('e'), text.size()), ".0");
  return static_cast<Real>(*parse<double>(text)) == number ? std::optional(text) : std::nullopt;
}

std::optional<std::string> spell_number(std::string_view bytes, Element element) {
  if (element == Element::f32) return spell_real(number_at<float>(bytes));
  if (element == Element::f64) return spell_real(number_at<double>(bytes));
  const std::int64_t number =
      facts_of(element).is_signed ? signed_number_in(bytes) : number_at<std::int64_t>(bytes);
  const bool is_in_range = facts_of(element).is_signed ? number != INT64_MIN : number >= 0;
  return !is_floating(element) && is_in_range ? std::optional(std::to_string(number)) : std::nullopt;
}

}  // namespace

std::optional<std::string> spell_typed(std::string_view bytes, const CppType& type) {
  const DataType* known = find_data_type(type.base);
  if (known == nullptr) return std::nullopt;
  if (type.base != "bool") return spell_number(bytes, known->element);
  return bytes[0] == 0 ? "false" : bytes[0] == 1 ? std::optional("true") : std::nullopt;
}

std::optional<std::string> spell_untyped(std::string_view bytes) {
  const bool is_wide = bytes.size() == sizeof(double);
  const std::int64_t whole = signed_number_in(bytes), limit = std::int64_t{1} << (is_wide ? 40 : 28);
  if (whole > -limit && whole < limit) return std::to_string(whole);
  const double size = std::abs(is_wide ? number_at<double>(bytes) : number_at<float>(bytes));
  return size > 1e-12 && size < 1e9 ? spell_number(bytes, is_wide ? Element::f64 : Element::f32)
                                    : std::nullopt;
}

std::string spell_by_bytes(std::string_view bytes, const std::map<std::size_t, std::string>& pointers) {
  Strings values;
  for (std::size_t at = 0; at < bytes.size();) {
    const auto pointer = pointers.find(at);
    const std::string_view word =
        bytes.substr(at, pointer != pointers.end() ? sizeof(void*) : word_at(at, bytes.size()));
    if (const auto bits = number_at<std::uint64_t>(word); bits != 0)
      values.push_back(fmt::format("{}: {}", at,
                                   pointer != pointers.end()
                                       ? pointer->second
                                       : spell_untyped(word).value_or(fmt::format("{:#x}", bits))));
    at += word.size();
  }
  return values.empty() ? "null" : "{" + join(values) + "}";
}

// NOLINTNEXTLINE(misc-no-recursion): types nest.
std::optional<std::string> spell_by_members(std::string_view bytes, const Layout& layout,
                                            const PointerSpeller& spell_pointer, std::size_t start) {
  start += layout.offset;
  if (layout.parts.empty()) {
    const CppType type(layout.type);
    return type.pointers != 0 ? spell_pointer(start, type)
                              : spell_typed(bytes.substr(start, layout.bytes), type);
  }
  Strings values;
  for (const Layout& part : layout.parts) {
    const std::optional<std::string> value = spell_by_members(bytes, part, spell_pointer, start);
    if (!value || contains({"null", "tensor_map"}, lower(part.name))) return std::nullopt;
    values.push_back(part.name.empty() ? *value : part.name + ": " + *value);
  }
  return layout.parts[0].name.empty() ? "[" + join(values) + "]" : "{" + join(values) + "}";
}

}  // namespace warpsweep
