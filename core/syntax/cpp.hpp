// What warpsweep reads of C++ without a compiler.
#pragma once

#include "syntax/mistakes.hpp"

namespace warpsweep {

bool is_in_word(unsigned char c);  // A dot counts as a letter.
// Cuts C++ into words, comments, literals, and the single characters between them.
std::vector<std::string_view> pieces_of(std::string_view code);
// The same without white space and comments, and with each line of the preprocessor's as one token.
std::vector<std::string_view> tokens_of(std::string_view code);
// The tokens of such a line, after its #.
inline std::vector<std::string_view> directive_tokens(std::string_view token) {
  return token.starts_with('#') ? tokens_of(token.substr(1)) : std::vector<std::string_view>();
}
// The name in an #include line with its quotes or brackets, or nothing.
std::string_view included_by(std::string_view token);
// Cuts a list at the commas that are outside all brackets, and trims the parts.
Strings split_list(std::string_view list);
// For a name without template arguments.
inline std::string without_namespaces(const std::string& name) { return name.substr(name.rfind(':') + 1); }
// Refuses what is no C++ name, with or without template arguments.
void require_cpp_name(std::string_view text, std::string_view what, const Location& where);
inline bool is_cpp_name(std::string_view text) {
  return Mistakes().attempt([&] { require_cpp_name(text, "", {}); });
}

// A parameter's type, as a source or the demangler spells it: "const float*", or "float (*) [32]".
struct CppType {
  std::string base;  // Without qualifiers.
  std::size_t pointers;
  bool points_to_const = false;

  explicit CppType(std::string_view text);
};

struct SourceKernel {
  struct Parameter {
    std::string type, name;  // The type of a template's type parameter is "typename" or "class".
    std::string default_value;
  };

  std::string name;  // With its namespaces.
  std::vector<Parameter> template_parameters, parameters;
  std::string body;

  std::string signature() const;  // "template <int N> scale(const float* x, int n)"
};

// Finds the kernels in a source by its text alone. A template cannot be compiled until someone has chosen its
// arguments, so this is how `new --from` and the message for a wrong name learn what the source offers.
std::vector<SourceKernel> find_kernels(std::string_view source);

}  // namespace warpsweep
