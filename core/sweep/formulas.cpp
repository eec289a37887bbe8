#include "sweep/formulas.hpp"

#include <cctype>

#include "declared/scope.hpp"
#include "syntax/expression.hpp"
#include "syntax/scalars.hpp"

namespace warpsweep {

bool names_block(std::string_view name) {
  return name == "block" || name == "threads" || contains(block_columns, name);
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
  const bool has_comment =
      text.find("//") != std::string_view::npos || text.find("/*") != std::string_view::npos;
  if (head.empty() ||
      !std::ranges::all_of(
          split(head, ':'),
          [](const std::string& part) { return std::ranges::all_of(split(part), is_identifier); }) ||
      !std::ranges::all_of(text, is_allowed) || count('(') != count(')') || has_comment)
    refuse(where, "{} is not the name of {}", quote(text), what);
}

Strings FormulaReader::buffer_names() const {
  Strings names = names_of(declaration_->plugin.buffers);
  add_missing(names, names_of(declaration_->buffers));
  return names;
}

// Null if there is none of this name.
const Parameter* FormulaReader::parameter(const std::string& name, const Location& where) {
  const Parameter* found = find_named(declaration_->plugin.parameters, name);
  if (found == nullptr || found->kind == Kind::define) return nullptr;
  if (found->tuning && variant_.empty())
    refuse(where,
           "{} is a tuning parameter, but this value must be the same for all variants; among buffers, only "
           "a scratch buffer may depend on tuning",
           quote(name));
  // The extended plugin's own tuning has one default, and any variant may share it.
  const bool is_declared = std::ranges::any_of(declaration_->plugin.variants, [&](const Variant& each) {
    return each.tuning.contains(found->column());
  });
  if (is_declared && !declaration_->plugin.variant(variant_).tuning.contains(found->column()))
    refuse(where, "{} tunes another variant; give it under the `tuning` of {} too", quote(name), variant_);
  used_.push_back({name, where});
  return found;
}

void FormulaReader::check_name(const std::string& name, const Location& where) {
  if (const auto named = argument_of("sizeof", name)) {
    type(with_text({.where = where}, *named));
  } else if (const auto buffer = argument_of("length", name)) {
    if (!contains(buffer_names(), *buffer))
      refuse(where, "there is no buffer {}; {}", quote(*buffer), suggest(buffer_names(), *buffer));
  } else if (names_block(name) || define_prefix.starts(name)) {
    if (variant_.empty())
      refuse(where,
             "{0} can differ between variants, but this value must be the same for all; among buffers, only "
             "a scratch buffer may depend on {0}",
             quote(name));
    used_.push_back({name, where});
  } else if (contains(buffer_names(), name)) {
    refuse(where, "{0} is a buffer, and no number; its number of elements is length({0})", name);
  } else if (name != "true" && name != "false" && parameter(name, where) == nullptr) {
    Strings known = names_of(declaration_->plugin.parameters);
    add_missing(known, buffer_names());
    if (!variant_.empty()) add_missing(known, {"block.x", "block.y", "block.z", "threads"});
    refuse(where, "unknown name {}; {}", quote(name), suggest(known, name));
  }
}

Formula FormulaReader::number(const Node& node) {
  Formula text(trim(node.as_text("a number or an expression")));
  Expression expression(tokenise(text, node.where), text, node.where);
  for (const Token& token : expression.tokens()) {
    if (token.type == Token::Type::name) check_name(token.text, node.where);
  }
  return text;
}

Formulas FormulaReader::dimensions(const Node& node) {
  Formulas formulas;
  for (const Node* item : node.as_list()) formulas.push_back(number(*item));
  if (formulas.empty() || formulas.size() > 3)
    refuse(node.where, "expected one to three dimensions, as in [columns, rows]");
  return formulas;
}

Formula FormulaReader::macro_value(const Node& node) {
  if (node.is(Node::Type::empty)) return "1";
  const std::string text(trim(node.as_text("a number, a type or an expression")));
  return find_data_type(text) != nullptr && parameter(text, node.where) == nullptr ? text : number(node);
}

Formula FormulaReader::argument(const Node& node) {
  std::string text(trim(node.as_text("a buffer, null or an expression")));
  if (contains(buffer_names(), text)) return text;
  return contains({"null", "nullptr", "~"}, lower(text)) ? "null" : number(node);
}

std::string FormulaReader::kernel(const Node& node) {
  std::string text(trim(node.as_text("a kernel's name")));
  require_cpp_name(text, "a kernel; write it as scale or scale<T, 4>, and its arguments under `arguments`",
                   node.where);
  for (const std::string_view piece :
       pieces_of(std::string_view(text).substr(std::min(text.find('<'), text.size())))) {
    if (names_block(piece)) used_.push_back({std::string(piece), node.where});
    if (define_prefix.starts(piece))
      refuse(node.where, "a template argument cannot be a define axis; make {} a `tuning` parameter",
             define_prefix.remove_from(piece));
    const Parameter* named = parameter(std::string(piece), node.where);
    if (named != nullptr && named->kind == Kind::file)
      refuse(node.where, "{} is a file, which no template takes", piece);
  }
  return text;
}

std::string FormulaReader::type(const Node& node) {
  std::string text(trim(node.as_text("an element type")));
  const Parameter* named = parameter(text, node.where);
  if (named != nullptr && named->kind != Kind::type)
    refuse(node.where, "parameter {} names no type", quote(text));
  if (named != nullptr) return text;
  if (find_data_type(usual_type_name(text)) == nullptr)
    refuse(node.where, "unknown element type {}; {}", quote(text), suggest(data_type_names(), text));
  return usual_type_name(text);
}

}  // namespace warpsweep
