#include "syntax/cpp.hpp"

#include <cctype>

namespace warpsweep {
namespace {

// The length of the piece that `code` starts with.
std::size_t piece_length(std::string_view code) {
  const auto through = [&](std::string_view end, std::size_t from) {
    return std::min(code.find(end, from), code.size() - end.size()) + end.size();
  };
  if (code.starts_with("/*")) return through("*/", 2);
  if (code.starts_with("//")) return std::min(code.find('\n'), code.size());
  if (const std::size_t open = code.substr(0, 20).find('(');
      code.starts_with("R\"") && open != std::string_view::npos)
    return through(fmt::format("){}\"", code.substr(2, open - 2)), open);
  // An apostrophe may also separate digits, or stand in the text of an #error.
  if (code[0] == '"' || (code[0] == '\'' && code.substr(0, 4).rfind('\'') >= 2)) {
    std::size_t end = 1;
    while (end < code.size() && code[end] != code[0] && code[end] != '\n') end += code[end] == '\\' ? 2 : 1;
    return end < code.size() && code[end] == code[0] ? end + 1 : std::min(end, code.size());
  }
  return std::max<std::size_t>(std::ranges::find_if_not(code, is_in_word) - code.begin(), 1);
}

}  // namespace

bool is_in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; }

std::vector<std::string_view> pieces_of(std::string_view code) {
  std::vector<std::string_view> pieces;
  for (; !code.empty(); code.remove_prefix(pieces.back().size()))
    pieces.push_back(code.substr(0, piece_length(code)));
  return pieces;
}

std::vector<std::string_view> tokens_of(std::string_view code) {
  std::vector<std::string_view> tokens;
  bool starts_line = false, in_directive = false, is_continued = false;
  for (const std::string_view piece : pieces_of(code)) {
    if (piece == "\n" && !is_continued) in_directive = false;
    if (piece == "\n") starts_line = !std::exchange(is_continued, false);
    if (static_cast<unsigned char>(piece[0]) <= ' ' || piece.starts_with("//") || piece.starts_with("/*"))
      continue;
    is_continued = piece == "\\";
    if (in_directive) {
      tokens.back() = {tokens.back().begin(), piece.end()};
    } else if (!is_continued) {
      in_directive = piece == "#" && (starts_line || tokens.empty());
      tokens.push_back(piece);
    }
    starts_line = false;
  }
  return tokens;
}

std::string_view included_by(std::string_view token) {
  const std::vector<std::string_view> words = directive_tokens(token);
  if (words.size() < 2 || words[0] != "include") return "";
  return words[1] == "<" || words[1].starts_with('"') ? std::string_view(words[1].begin(), words.back().end())
                                                      : "";
}

void require_cpp_name(std::string_view text, std::string_view what, const Location& where) {
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_:<>,. +-*/%()!=&|").find(static_cast<char>(c)) != std::string_view::npos;
  };
  const auto count = [&](char c) { return std::ranges::count(text, c); };
  if (count('<') > 0 && count('>') == 0)
    refuse(where,
           "{} ends too soon. Inside [ ] or {{ }}, YAML splits a value at each comma, so put it in quotes",
           quote(text));
  const std::string_view head = trim(text.substr(0, text.find('<')));
  const bool has_comment = has_text(text, "//") || has_text(text, "/*");
  if (head.empty() ||
      !std::ranges::all_of(
          split(head, ':'),
          [](const std::string& part) { return std::ranges::all_of(split(part), is_identifier); }) ||
      !std::ranges::all_of(text, is_allowed) || count('(') != count(')') || has_comment)
    refuse(where, "{} is not the name of {}", quote(text), what);
}

CppType::CppType(std::string_view text) {
  const std::size_t own = text.rfind('>') + 1;  // A star among a template's arguments makes no pointer.
  pointers = static_cast<std::size_t>(std::ranges::count(text.substr(own), '*'));
  Strings words = split(text.substr(0, std::min(text.find('*', own), text.find("(*", own))));
  points_to_const = contains(words, "const");
  std::erase_if(words, [](const std::string& word) {
    return contains({"const", "volatile", "__restrict__", "__restrict", "__grid_constant__"}, word);
  });
  base = join(words, " ");
  // The complex numbers of Thrust and libcu++ have the layout of CUDA's own.
  if (base.ends_with("::complex<float>")) base = "float2";
  if (base.ends_with("::complex<double>")) base = "double2";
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
