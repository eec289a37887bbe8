#include "syntax/source_kernels.hpp"

#include <fmt/format.h>

namespace warpsweep {
namespace {

// Leaves out comments, strings, preprocessor lines and code under #if 0, and makes each run of white space
// one space.
std::string plain_code(std::string_view source) {
  std::string code;
  while (!source.empty()) {
    const auto through = [&](std::string_view end, std::size_t from) {
      std::size_t at = source.find(end, from);
      while (at != std::string_view::npos && trim(source.substr(0, at)).ends_with('\\'))
        at = source.find(end, at + 1);
      return std::min(at, source.size() - 1) + end.size();
    };
    std::size_t skipped = static_cast<unsigned char>(source[0]) <= ' ' ? 1 : 0;
    if (source.starts_with("//") || source.starts_with('#')) skipped = through("\n", 0);
    if (source.starts_with("#if 0")) skipped = std::min(through("#endif", 0), through("#else", 0));
    if (source.starts_with("/*")) skipped = through("*/", 2);
    if (source.starts_with('"') || (source.starts_with('\'') && source.substr(0, 4).rfind('\'') >= 2))
      skipped = through(source.substr(0, 1), 1);
    if (skipped == 0 || !code.ends_with(' ')) code += skipped == 0 ? source[0] : ' ';
    source.remove_prefix(std::clamp<std::size_t>(skipped, 1, source.size()));
  }
  return code;
}

// What stands between the bracket that `code` starts with and its partner.
std::string_view bracketed(std::string_view code, char close) {
  int depth = 0;
  for (std::size_t i = 0; i < code.size(); ++i) {
    depth += code[i] == code[0] ? 1 : code[i] == close ? -1 : 0;
    if (depth == 0) return code.substr(1, i - 1);
  }
  return code.substr(1);
}

std::string_view last_word(std::string_view code) {
  const std::vector<std::string_view> pieces = pieces_of(trim(code));
  return pieces.empty() || !is_identifier(pieces.back()) ? "" : pieces.back();
}

std::vector<SourceKernel::Parameter> parameters_in(std::string_view list) {
  std::vector<SourceKernel::Parameter> parameters;
  for (const std::string_view text : trim(list) == "void" ? Strings() : split_list(list)) {
    const std::size_t equals = std::min(text.find('='), text.size());
    const std::string_view declarator = trim(text.substr(0, std::min(equals, text.find('['))));
    std::string_view name = last_word(declarator);
    if (name.size() == declarator.size()) name = "";  // It is only a type.
    const bool is_array = text.find('[') < equals;
    parameters.push_back(
        {std::string(trim(declarator.substr(0, declarator.size() - name.size()))) + (is_array ? "*" : ""),
         std::string(name), std::string(trim(text.substr(std::min(equals + 1, text.size()))))});
  }
  return parameters;
}

// `head` runs from the end of the previous declaration to the opening brace.
std::optional<SourceKernel> kernel_in(std::string_view head) {
  if (head.find("__global__") == std::string_view::npos) return std::nullopt;
  SourceKernel kernel;
  if (const std::size_t at = head.find('<', head.find("template")); at < head.find("__global__")) {
    const std::string_view list = bracketed(head.substr(at), '>');
    if (trim(list).empty()) return std::nullopt;  // A specialisation.
    kernel.template_parameters = parameters_in(list);
    head.remove_prefix(at + list.size());
  }
  // Attributes such as __launch_bounds__ have brackets too.
  for (std::size_t at = head.find('('); at != std::string_view::npos;) {
    const std::string_view name = last_word(head.substr(0, at));
    const std::string_view list = bracketed(head.substr(at), ')');
    if (!name.empty() && !name.starts_with("__")) {
      kernel.name = name;
      kernel.parameters = parameters_in(list);
      return kernel;
    }
    at = head.find('(', at + list.size() + 1);
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string_view> pieces_of(std::string_view code) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
  std::vector<std::string_view> pieces;
  for (; !code.empty(); code.remove_prefix(pieces.back().size())) {
    const auto length = std::ranges::find_if_not(code, in_word) - code.begin();
    pieces.push_back(code.substr(0, std::max<std::size_t>(length, 1)));
  }
  return pieces;
}

std::string SourceKernel::signature() const {
  const auto listed = [](const std::vector<Parameter>& all) {
    Strings texts;
    for (const Parameter& each : all) texts.emplace_back(trim(each.type + " " + each.name));
    return join(texts);
  };
  return fmt::format("{}{}({})",
                     template_parameters.empty() ? "" : "template <" + listed(template_parameters) + "> ",
                     name, listed(parameters));
}

std::vector<SourceKernel> find_kernels(std::string_view source) {
  const std::string code = plain_code(without_bom(source));
  std::vector<SourceKernel> kernels;
  Strings scopes;  // For each open brace, the prefix that it gives to names.
  for (std::size_t start = 0, end = 0; (end = code.find_first_of("{};", start)) != std::string::npos;
       start = end + 1) {
    const std::string_view head = trim(std::string_view(code).substr(start, end - start));
    if (code[end] == '}' && !scopes.empty()) scopes.pop_back();
    if (code[end] != '{') continue;
    if (std::optional<SourceKernel> kernel = kernel_in(head)) {
      kernel->name.insert(0, join(scopes, ""));
      const std::string_view body = bracketed(std::string_view(code).substr(end), '}');
      kernel->is_one_dimensional = body.find("Idx.x") != body.npos && body.find("Idx.y") == body.npos;
      kernels.push_back(std::move(*kernel));
    }
    constexpr std::string_view keyword = "namespace ";
    scopes.push_back(head.starts_with(keyword) ? std::string(head.substr(keyword.size())) + "::" : "");
  }
  return kernels;
}

Strings split_list(std::string_view list) {
  Strings parts(trim(list).empty() ? 0 : 1);
  int depth = 0;
  for (const char c : trim(list)) {
    depth += c == '(' || c == '<' ? 1 : c == ')' || c == '>' ? -1 : 0;
    if (c == ',' && depth == 0) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  for (std::string& part : parts) part = std::string(trim(part));
  return parts;
}

}  // namespace warpsweep
