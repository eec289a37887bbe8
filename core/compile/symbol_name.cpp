#include "compile/symbol_name.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>
#include <regex>

#include "syntax/cpp.hpp"

namespace warpsweep {
namespace {

// Takes the list in brackets off the end of a text, if it ends with one.
std::optional<Strings> take_last_list(std::string& text, char open, char close) {
  if (!text.ends_with(close)) return std::nullopt;
  for (std::size_t at = text.size(), depth = 0; at-- > 0;) {
    if (text[at] == close) ++depth;
    if (text[at] != open || --depth != 0) continue;
    Strings list = split_list(text.substr(at + 1, text.size() - at - 2));
    text.resize(at);
    return list;
  }
  return std::nullopt;
}

std::string without_spaces(std::string_view text) { return boost::erase_all_copy(std::string(text), " "); }

}  // namespace

// The demangler would take a plain name such as `f` for that of a type.
SymbolName::SymbolName(std::string_view mangled) : symbol(mangled), name(mangled) {
  // nvcc marks what is private to a file with a prefix, or with a namespace of its own making.
  if (const std::size_t start = symbol.starts_with("__nv_static_") ? symbol.find("_Z") : 0;
      start != std::string::npos && symbol.substr(start).starts_with("_Z")) {
    static const std::regex private_scope(R"(\(anonymous namespace\)::|_INTERNAL_\w+::)");
    name = std::regex_replace(boost::core::demangle(&symbol[start]), private_scope, "");
    parameters = take_last_list(name, '(', ')');
    if (constexpr std::string_view result = "void "; name.starts_with(result)) name.erase(0, result.size());
  }
  stem = name;
  template_arguments = take_last_list(stem, '<', '>').value_or(Strings());
}

bool SymbolName::is(std::string_view typed) const {
  return contains({symbol, without_spaces(name), without_spaces(signature())}, without_spaces(typed));
}

}  // namespace warpsweep
