#include "sweep/formulas.hpp"

#include "model/data_types.hpp"
#include "sweep/rules.hpp"
#include "syntax/cpp.hpp"

namespace warpsweep {

bool names_block(std::string_view name) {
  return name == "block" || name == "threads" || contains(block_columns, name);
}

Strings FormulaReader::buffer_names() const {
  Strings names = names_of(declaration_->plugin.buffers);
  add_missing(names, names_of(declaration_->buffers));
  return names;
}

// Null if there is none of just this name.
const Parameter* FormulaReader::parameter(std::string_view name) const {
  const Parameter* found = find_named(declaration_->plugin.parameters, name);
  return found == nullptr || found->kind == Kind::define ? nullptr : found;
}

void FormulaReader::note_use(const Parameter& parameter, const Location& where) {
  if (parameter.tuning && variant_.empty())
    refuse(where,
           "{} is a tuning parameter, but this value must be the same for all variants; among buffers, only "
           "a scratch buffer may depend on tuning",
           quote(parameter.name));
  // The extended plugin's own tuning has one default, and any variant may share it.
  const auto has_it = [&](const Variant& each) { return each.tuning.contains(parameter.column()); };
  if (std::ranges::any_of(declaration_->plugin.variants, has_it) &&
      !has_it(declaration_->plugin.variant(variant_)))
    refuse(where, "{} tunes another variant; give it under the `tuning` of {} too", quote(parameter.name),
           variant_);
  used_.push_back({parameter.name, where});
}

void FormulaReader::admit(const std::string& typed, const AxisType* axis, const Location& where) {
  if (contains(buffer_names(), typed))
    refuse(where, "{0} is a buffer, and no number; its number of elements is length({0})", typed);
  if (axis != nullptr ? names_block(axis->name) || axis->kind == Kind::define
                      : typed == multiprocessors_name) {
    if (variant_.empty())
      refuse(where,
             "{0} can differ between {1}, but this value must be the same for all; among buffers, only "
             "a scratch buffer may depend on {0}",
             quote(typed), axis != nullptr ? "variants" : "GPUs");
    if (axis != nullptr) used_.push_back({axis->name, where});
  } else if (axis != nullptr && parameter(axis->name) != nullptr) {
    note_use(*parameter(axis->name), where);
  } else {
    Strings known = names_of(declaration_->plugin.parameters);
    add_missing(known, buffer_names());
    if (!variant_.empty())
      add_missing(known, {"block.x", "block.y", "block.z", "threads", multiprocessors_name});
    refuse(where, "unknown name {}; {}", quote(typed), suggest(known, typed));
  }
}

Expression FormulaReader::number(const Node& node) {
  node.as_text("a number or an expression");
  const auto admit_here = [&](const std::string& typed, const AxisType* axis) {
    admit(typed, axis, node.where);
  };
  return read_expression(node, {axes_, admit_here, buffer_names()});
}

Expressions FormulaReader::numbers(const Node& node) {
  return each_of(node.as_list(), [this](const Node* item) { return number(*item); });
}

Expressions FormulaReader::dimensions(const Node& node) {
  Expressions extents = numbers(node);
  if (extents.empty() || extents.size() > 3)
    refuse(node.where, "expected one to three dimensions, as in [columns, rows]");
  return extents;
}

Snippet FormulaReader::macro_value(const Node& node) {
  if (node.is(Node::Type::empty)) return {"1", {"1"}};
  const std::string text(trim(node.as_text("a number, a type or an expression")));
  if (find_data_type(text) != nullptr && parameter(text) == nullptr) return {text, {usual_type_name(text)}};
  const Expression value = number(node);
  if (std::ranges::count(value.operands, Kind::define, &Expression::Operand::kind) != 0)
    refuse(node.where,
           "a value under `defines` cannot use a define.* axis, because each variant is first compiled "
           "without those axes; use a `tuning` parameter instead");
  return {text, {value}};
}

std::optional<PointerTo> FormulaReader::pointer(const Node& node) {
  const std::size_t plus = node.text.find('+');
  const std::string buffer(trim(std::string_view(node.text).substr(0, plus)));
  if (!contains(buffer_names(), buffer)) return std::nullopt;
  if (plus == std::string::npos) return PointerTo{buffer};
  return PointerTo{buffer, number(with_text(node, node.text.substr(plus + 1)))};
}

Snippet FormulaReader::kernel(const Node& node) {
  Snippet kernel{std::string(trim(node.as_text("a kernel's name")))};
  require_cpp_name(kernel.text,
                   "a kernel; write it as scale or scale<T, 4>, and its arguments under `arguments`",
                   node.where);
  std::string before;
  for (const std::string_view piece : pieces_of(kernel.text)) {
    const bool is_argument = has_text(before, "<") && !before.ends_with("::");
    before += piece;
    if (is_argument && define_prefix.starts(piece))
      refuse(node.where, "a template argument cannot be a define axis; make {} a `tuning` parameter",
             define_prefix.remove_from(piece));
    const Parameter* named = is_argument ? parameter(piece) : nullptr;
    if (named != nullptr && named->kind == Kind::file)
      refuse(node.where, "{} is a file, which no template takes", piece);
    if (named != nullptr || (is_argument && (names_block(piece) || piece == multiprocessors_name))) {
      kernel.pieces.emplace_back(number(with_text(node, piece)));
    } else {
      kernel.pieces.emplace_back(std::string(piece));
    }
  }
  return kernel;
}

std::string FormulaReader::type(const Node& node) {
  std::string text(trim(node.as_text("an element type")));
  const Parameter* named = parameter(text);
  if (named != nullptr) note_use(*named, node.where);
  if (named != nullptr && named->kind != Kind::type)
    refuse(node.where, "parameter {} names no type", quote(text));
  if (named != nullptr) return text;
  if (find_data_type(usual_type_name(text)) == nullptr)
    refuse(node.where, "unknown element type {}; {}", quote(text), suggest_data_type(text));
  return usual_type_name(text);
}

}  // namespace warpsweep
