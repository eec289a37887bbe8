#include "syntax/pruning.hpp"

#include <span>

namespace warpsweep {
namespace {

using Tokens = std::vector<std::string_view>;
using TokenSpan = std::span<const std::string_view>;

bool has(TokenSpan tokens, std::string_view token) { return std::ranges::count(tokens, token) != 0; }

std::string_view text_of(TokenSpan tokens) { return {tokens.front().begin(), tokens.back().end()}; }

// The tokens outside all round brackets and outside the parameters of a template. The brackets stay.
Tokens outer_tokens(TokenSpan head) {
  Tokens outer;
  int round = 0, angle = 0;
  for (const std::string_view token : head) {
    round -= token == ")" ? 1 : 0;
    if (round == 0 && token == "<" && (angle > 0 || (!outer.empty() && outer.back() == "template"))) ++angle;
    if (round == 0 && angle == 0) outer.push_back(token);
    if (round == 0 && token == ">" && angle > 0) --angle;
    round += token == "(" ? 1 : 0;
  }
  return outer;
}

// The words that may be the name of the free function that `head` declares. Macros can make it several.
Tokens function_names(TokenSpan head) {
  static const Strings others = split("= operator struct class union enum typedef");
  static const Strings attributes = split("alignas decltype noexcept requires throw");
  const Tokens outer = outer_tokens(head);
  Tokens names;
  for (std::size_t i = 0; i < outer.size(); ++i) {
    if (contains(others, outer[i])) return {};
    if (i < 2 || outer[i] != "(" || outer[i - 1].starts_with("__") || contains(attributes, outer[i - 1]))
      continue;
    if (!is_identifier(outer[i - 1]) || outer[i - 2] == ":" || outer[i - 2] == "~") return {};
    names.push_back(outer[i - 1]);
  }
  return names;
}

// What is declared outside all functions and classes, and which words each declaration uses.
class Outline {
 public:
  // Code that may be left out, unless one of its names is used.
  struct Part {
    std::size_t file;
    Tokens names;
    std::string_view text, replacement;
    Tokens head;
  };

  // A file whose braces do not balance, as when each branch of an #if opens one, keeps all its code.
  void add(std::string_view source, std::size_t file) {
    const Tokens tokens = tokens_of(source);
    for (const std::string_view token : tokens) add_macro(directive_tokens(token));
    const std::size_t earlier_parts = parts_.size();
    const bool is_balanced = add_declarations(tokens, file);
    if (!is_balanced) add_roots(tokens);
    if (!is_balanced || (file != 0 && !has(tokens, "__global__"))) parts_.resize(earlier_parts);
  }

  void add_roots(TokenSpan tokens, const Tokens& but = {}) {
    for (const std::string_view token : tokens) {
      if (!has(but, token)) roots_.push_back(token);
    }
  }

  const std::vector<Part>& parts() const { return parts_; }

  std::vector<Part> unused() && {
    std::set<std::string_view> used;
    while (!roots_.empty()) {
      const std::string_view word = roots_.back().substr(0, roots_.back().find('.'));
      roots_.pop_back();
      if (const auto found = uses_.find(word); found != uses_.end() && used.insert(word).second)
        append(roots_, found->second);
    }
    std::erase_if(parts_, [&](const Part& part) {
      return std::ranges::any_of(part.names, [&](std::string_view name) { return used.contains(name); });
    });
    return std::move(parts_);
  }

 private:
  void add_macro(const Tokens& directive) {
    if (directive.size() < 2 || directive[0] != "define") return;
    append(uses_[directive[1]], directive);
    macros_.insert(directive[1]);
  }

  bool add_declarations(const Tokens& tokens, std::size_t file) {
    Tokens head;
    int scopes = 0, round = 0;
    for (auto token = tokens.begin(); token != tokens.end() && scopes >= 0; ++token) {
      round += *token == "(" ? 1 : *token == ")" ? -1 : 0;
      if (round > 0 || (*token != ";" && *token != "{" && *token != "}")) {
        if (!token->starts_with('#')) head.push_back(*token);
        continue;
      }
      if (*token != "{") {
        scopes -= *token == "}" ? 1 : 0;
        add_statement(head, file);
      } else if (has(head, "namespace") || (!head.empty() && head.back().starts_with('"'))) {
        ++scopes;
        add_roots(head);
      } else {
        int depth = 0;
        const auto last = std::find_if(token, tokens.end(), [&](std::string_view each) {
          return (depth += each == "{" ? 1 : each == "}" ? -1 : 0) == 0;
        });
        if (last == tokens.end()) return false;
        add_block(head, {std::exchange(token, last), last + 1}, file);
      }
      head.clear();
    }
    add_roots(head);
    return scopes == 0 && round == 0;
  }

  void add_statement(const Tokens& head, std::size_t file) {
    if (head.size() > 1 && head[0] == "template" && head[1] != "<" && head[1] != "class" &&
        head[1] != "struct") {
      parts_.push_back({file, {}, text_of(head), ""});  // An explicit instantiation.
    } else if (head.empty() || head[0] != "using" || has(head, "=")) {
      add_roots(head, own_names(head));
    }
  }

  void add_block(const Tokens& head, TokenSpan block, std::size_t file) {
    if (!head.empty() && (head[0] == "PYBIND11_MODULE" || head[0].starts_with("TORCH_LIBRARY"))) {
      parts_.push_back({file, {}, text_of(block), "{}"});
      return;
    }
    const Tokens names = function_names(head);
    add_roots(head, own_names(head));
    if (names.empty()) return add_roots(block);
    for (const std::string_view name : names) append(uses_[name], block);
    parts_.push_back({file, names, text_of(block), ";", head});
  }

  // A macro in the place of a function's name may stand for any name.
  Tokens own_names(const Tokens& head) const {
    return those_of(function_names(head), [this](std::string_view name) { return !macros_.contains(name); });
  }

  Tokens roots_;
  std::map<std::string_view, Tokens> uses_;  // By the name of a function or a macro.
  std::set<std::string_view> macros_;
  std::vector<Part> parts_;
};

// Conditions and macros stay, since they reach beyond the part.
std::string blanked(const Outline::Part& part) {
  std::string text(part.text);
  std::ranges::replace_if(text, [](char c) { return c != '\n'; }, ' ');
  for (const std::string_view token : tokens_of(part.text)) {
    const Tokens directive = directive_tokens(token);
    if (!directive.empty() && directive[0] != "pragma" && directive[0] != "include")
      std::ranges::copy(token, text.begin() + (token.begin() - part.text.begin()));
  }
  if (!part.replacement.empty()) text.front() = part.replacement.front();
  if (part.replacement.size() > 1) text.back() = part.replacement.back();
  return text;
}

bool is_plain_kernel(const Outline::Part& part) {
  static const Strings starts = split("template extern static inline void __global__ __launch_bounds__");
  const auto reaches_beyond = [](std::string_view token) {
    const Tokens directive = directive_tokens(token);
    return !directive.empty() && contains({"define", "undef", "include"}, directive[0]);
  };
  return part.names.size() == 1 && has(part.head, "__global__") && contains(starts, part.head[0]) &&
         std::ranges::none_of(tokens_of({part.head[0].begin(), part.text.end()}), reaches_beyond);
}

void add_words(TokenSpan tokens, NameSet& words) {
  for (const std::string_view token : tokens) {
    Tokens parts = directive_tokens(token);
    if (parts.empty()) parts = {token};
    if (parts[0] == "ifdef" || parts[0] == "ifndef") continue;
    for (const std::string_view part : parts | std::views::drop(parts[0] == "define" ? 2 : 0))
      words.emplace(part.substr(0, part.find('.')));
  }
}

}  // namespace

std::vector<KernelDefinition> kernel_definitions(std::string_view source) {
  Outline outline;
  outline.add(source, 0);
  return each_of(those_of(outline.parts(), is_plain_kernel), [](const Outline::Part& part) {
    return KernelDefinition{part.names[0], {part.head[0].begin(), part.text.end()}};
  });
}

NameSet words_only_in_kernels(std::string_view source) {
  Outline outline;
  outline.add(source, 0);
  NameSet inside, outside;
  std::string rest(source);
  for (const Outline::Part& part : outline.parts()) {
    const bool is_kernel = is_plain_kernel(part),
               is_host_code = has_text(part.text, "<<<") || has(part.names, "main");
    const std::string_view text =
        is_kernel ? std::string_view(part.head[0].begin(), part.text.end()) : part.text;
    if (is_kernel) add_words(tokens_of(text), inside);
    if (is_host_code)
      std::ranges::copy(blanked({.text = text}), rest.begin() + (text.data() - source.data()));
    if (is_kernel) std::fill_n(rest.begin() + (text.data() - source.data()), text.size(), ' ');
  }
  add_words(tokens_of(rest), outside);
  std::erase_if(inside, [&](const std::string& word) { return outside.contains(word); });
  return inside;
}

void prune(Strings& files, const Strings& wanted) {
  Outline outline;
  for (const std::string& code : wanted) outline.add_roots(tokens_of(code));
  // A header's macros are known before the file that includes it is read.
  for (std::size_t i = files.size(); i-- > 0;) outline.add(files[i], i);
  for (const Outline::Part& part : std::move(outline).unused()) {
    std::string& file = files[part.file];
    std::ranges::copy(blanked(part), file.begin() + (part.text.data() - file.data()));
  }
}

}  // namespace warpsweep
