#include "record/layout.hpp"

#include "declared/launches.hpp"

namespace warpsweep {
namespace {

using Tokens = std::span<const std::string_view>;

// Anything larger reads no better by its members than by its bytes.
constexpr std::size_t max_extent = 64, max_struct_bytes = 4096;
constexpr int max_type_depth = 16;

bool has_token(Tokens tokens, std::string_view wanted) { return index_of(tokens, wanted) < tokens.size(); }

// The place after the partner of the first opening brace.
std::size_t end_of_braces(Tokens tokens) {
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    depth += tokens[i] == "{" ? 1 : 0;
    if (tokens[i] == "}" && --depth == 0) return i + 1;
  }
  return tokens.size();
}

std::string text_of(Tokens tokens) {
  std::string text;
  for (const std::string_view token : tokens)
    text.append(text.empty() || token == ":" || text.ends_with(':') ? "" : " ").append(token);
  return text;
}

// The brackets of an attribute, of a macro or of a pointer to a function do not count.
bool declares_function(Tokens statement) {
  const Tokens head = statement.first(index_of(statement, "{"));
  const std::size_t open = index_of(head, "("), close = index_of(head, ")");
  if (has_token(head, "operator")) return true;
  if (open == 0 || open > close || close >= index_of(head, "=") || head[open - 1].starts_with("__"))
    return false;
  return close + 1 == head.size() || contains({"const", "noexcept", ":", "="}, head[close + 1]);
}

// A struct's body, with `void` for each type that its template takes. `before` ends where the struct starts.
std::vector<std::string_view> without_type_parameters(Tokens before, Tokens body) {
  std::vector<std::string_view> tokens(body.begin(), body.end());
  if (before.empty() || before.back() != ">") return tokens;
  for (std::size_t i = before.size() - 1; i != 0 && before[i] != "template"; --i) {
    if (contains({"typename", "class"}, before[i - 1]))
      std::ranges::replace(tokens, before[i], std::string_view("void"));
  }
  return tokens;
}

}  // namespace

std::optional<Layout> Layout::leaf_at(std::size_t byte) const {
  const Layout* inner = this;
  std::string innermost = name;
  while (!inner->parts.empty()) {
    inner = find_where(inner->parts, [&](const Layout& each) { return byte - each.offset < each.bytes; });
    if (inner == nullptr) return std::nullopt;
    byte -= inner->offset;
    if (!inner->name.empty()) innermost = inner->name;
  }
  return byte == 0 ? std::optional(Layout{innermost, inner->type, 0, inner->bytes}) : std::nullopt;
}

SourceTypes::SourceTypes(std::string_view source) {
  const std::vector<std::string_view> all = tokens_of(source);
  for (std::size_t i = 0; i + 3 < all.size(); ++i) {
    const Tokens rest = Tokens(all).subspan(i + 1);
    const std::size_t brace = is_identifier(rest[0]) ? 1 : 0;
    if (all[i] == "struct" && rest[brace] == "{") {
      const std::size_t end = end_of_braces(rest);
      const Members members =
          members_in(without_type_parameters(Tokens(all).first(i), rest.first(end).subspan(brace + 1)));
      if (brace == 1) define(rest[0], members);
      if (i != 0 && all[i - 1] == "typedef" && end < rest.size()) define(rest[end], members);
    } else if (all[i] == "typedef" || (all[i] == "using" && rest[1] == "=")) {
      const Tokens words = rest.first(index_of(rest, ";"));
      if (words.size() < 2 || has_token(words, "{")) continue;
      const bool names_first = all[i] == "using";
      const Tokens type = names_first ? words.subspan(2) : words.first(words.size() - 1);
      const std::string_view name = names_first ? words.front() : words.back();
      if (type.empty() || type.back() != name) define(name, {{text_of(type)}});
    }
  }
}

// A name with two meanings, as under #if and #else, has none.
void SourceTypes::define(std::string_view name, const Members& members) {
  if (const auto [known, is_new] = types_.emplace(name, members); known->second != members)
    known->second.clear();
}

// `body` ends with the struct's closing brace.
SourceTypes::Members SourceTypes::members_in(Tokens body) {
  if (has_token(body, "private") || has_token(body, "protected")) return {};
  Members members;
  while (body.size() > 1) {
    if (body[0] == "public") body = body.subspan(2);
    const Tokens statement = body.first(index_of(body, ";"));
    if (declares_function(statement)) {
      body = body.subspan(
          std::min(has_token(statement, "{") ? end_of_braces(body) : statement.size() + 1, body.size()));
      continue;
    }
    body = body.subspan(std::min(statement.size() + 1, body.size()));
    if (statement.empty() || contains({"static", "typedef", "using", "friend"}, statement[0])) continue;
    if (std::ranges::any_of(statement, [](std::string_view each) { return each[0] == '#' || each == "{"; }))
      return {};
    if (index_of(statement, "(") < index_of(statement, "=")) return {};
    if (has_token(statement, "<") && has_token(statement, ",")) return {};

    std::string base;
    for (Tokens rest = statement; !rest.empty();) {
      Tokens words = rest.first(index_of(rest, ","));
      rest = rest.subspan(std::min(words.size() + 1, rest.size()));
      Member& member = members.emplace_back();
      for (words = words.first(index_of(words, "=")); words.size() > 3 && words.back() == "]";
           words = words.first(words.size() - 3))
        member.extents.push_back(parse<std::size_t>(words[words.size() - 2]).value_or(0));
      if (words.empty() || !is_identifier(words.back())) return {};
      member.name = words.back();
      words = words.first(words.size() - 1);
      member.type = base + text_of(words);
      if (base.empty()) base = text_of(words.first(index_of(words, "*"))) + " ";
    }
  }
  return members;
}

// `offset` is the first byte that is free. The outermost extent is the last.
// NOLINTNEXTLINE(misc-no-recursion): types nest.
std::optional<Layout> SourceTypes::place(Member member, std::size_t offset, int depth) const {
  if (depth > max_type_depth || offset > max_struct_bytes) return std::nullopt;
  const CppType type(member.type);
  const DataType* known = find_data_type(type.base);
  const Strings words = split(type.base.substr(0, type.base.find('<')));
  const bool is_one_name = words.size() == 1 || (words.size() == 2 && words[0] == "struct");
  const auto defined = is_one_name ? types_.find(without_namespaces(words.back())) : types_.end();
  Layout layout{member.name};
  Members parts;
  if (!member.extents.empty()) {
    const std::size_t extent = member.extents.back();
    member.extents.pop_back();
    if (extent <= max_extent) parts.assign(extent, {member.type, "", member.extents});
  } else if (known == nullptr && defined != types_.end() && defined->second.size() == 1 &&
             defined->second[0].name.empty()) {
    member.type =
        (type.points_to_const ? "const " : "") + defined->second[0].type + std::string(type.pointers, '*');
    return place(member, offset, depth + 1);
  } else if (const std::size_t bytes = known_size_of(type); bytes != 0) {
    return Layout{member.name, member.type, round_up(offset, bytes), bytes, bytes};
  } else if (known != nullptr) {
    parts.assign(known->lanes, {usual_type_name(name_of(known->element))});
    layout.alignment = known->lanes == 3 ? 1 : std::min<std::size_t>(known->bytes(), 16);
  } else if (defined != types_.end()) {
    parts = defined->second;
  }
  if (parts.empty()) return std::nullopt;

  std::size_t end = 0;
  for (const Member& part : parts) {
    std::optional<Layout> placed = place(part, end, depth + 1);
    if (!placed) return std::nullopt;
    end = placed->offset + placed->bytes;
    layout.alignment = std::max(layout.alignment, placed->alignment);
    layout.parts.push_back(std::move(*placed));
  }
  layout.bytes = round_up(end, layout.alignment);
  layout.offset = round_up(offset, layout.alignment);
  return layout;
}

}  // namespace warpsweep
