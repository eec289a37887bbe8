// Finds the kernels that a source defines, by its text alone.
#include "syntax/cpp.hpp"

namespace warpsweep {
namespace {

// How many conditions are open from an #if 0 on, after a line with this directive. That has no spaces.
int disabled_depth(int depth, std::string_view directive) {
  if (depth == 0) return directive == "#if0" ? 1 : 0;
  if (directive.starts_with("#if")) return depth + 1;
  const bool is_next_branch = depth == 1 && directive.starts_with("#el") && directive != "#elif0";
  return is_next_branch || directive.starts_with("#endif") ? depth - 1 : depth;
}

// Leaves out comments, literals, preprocessor lines and code under #if 0, and makes each run of white space
// one space.
std::string plain_code(std::string_view source) {
  std::string code, directive;
  int disabled = 0;
  for (const std::string_view piece : pieces_of(source)) {
    const bool is_blank = static_cast<unsigned char>(piece[0]) <= ' ' ||
                          (piece.size() > 1 && !is_in_word(piece.back())) || piece.starts_with("//");
    if (piece == "\n" && !directive.ends_with('\\')) {
      disabled = disabled_depth(disabled, directive);
      directive.clear();
    }
    if (!is_blank && (piece == "#" || !directive.empty())) {
      directive += piece;
    } else if (!is_blank && disabled == 0) {
      code += piece;
    } else if (!code.ends_with(' ')) {
      code += ' ';
    }
    if (piece == "\n" && !directive.empty()) directive += ' ';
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
  if (!has_text(head, "__global__")) return std::nullopt;
  SourceKernel kernel;
  if (const std::size_t at = head.find('<', head.find("template")); at < head.find("__global__")) {
    const std::string_view list = bracketed(head.substr(at), '>');
    if (trim(list).empty()) return std::nullopt;  // A specialisation.
    kernel.template_parameters = parameters_in(list);
    head.remove_prefix(at + list.size());
  }
  // Attributes such as __launch_bounds__ have brackets too.
  for (std::size_t at = head.find('(', head.find("__global__")); at != std::string_view::npos;) {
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
      kernel->body = bracketed(std::string_view(code).substr(end), '}');
      kernels.push_back(std::move(*kernel));
    }
    constexpr std::string_view keyword = "namespace ";
    scopes.push_back(head.starts_with(keyword) ? std::string(head.substr(keyword.size())) + "::" : "");
  }
  return kernels;
}

}  // namespace warpsweep
