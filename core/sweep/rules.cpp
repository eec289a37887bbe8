#include "sweep/rules.hpp"

namespace warpsweep {
namespace {

AxisType known_axis(std::string_view typed, const Location& where, const AxisTypes& types,
                    const Strings& given) {
  AxisType axis = types.named(typed, where);
  if (axis.kind == Kind::define && !contains(given, axis.name))
    refuse(where, "{} is not an axis of this sweep; {}", quote(axis.name), suggest(given, axis.name));
  return axis;
}

}  // namespace

Fields axis_fields(const Node* map, std::string_view what, const AxisTypes& types, Mistakes& mistakes) {
  return {map, what, [&](const Node& key) { return types.named(trim(key.text), key.where).name; }, mistakes};
}

Rule read_require(const Node& node, const AxisTypes& types, const Strings& given) {
  node.as_text("a rule in quotes, such as \"size >= 1024\"");
  Rule rule{"require " + printable(trim(node.text), 80), node.where};
  const auto admit = [&](const std::string& typed, const AxisType* axis) {
    if (axis == nullptr && typed == multiprocessors_name)
      refuse(
          node.where,
          "a rule cannot use multiprocessors, because a plan must be the same on a machine without the GPU");
    const auto has_choice = [&](const AxisType& each) { return find_name(each.choices, typed).has_value(); };
    if (axis == nullptr && std::ranges::any_of(types.all(), has_choice))
      refuse(node.where, "{} is a value, not an axis; put it in quotes", quote(typed));
    if (axis == nullptr && contains(given, define_prefix.add_to(typed)))
      refuse(node.where, "unknown name {}; did you mean 'define.{}'?", quote(typed), typed);
    if (axis == nullptr || axis->kind == Kind::define) known_axis(typed, node.where, types, given);
    rule.reads_derived = rule.reads_derived || (axis != nullptr && axis->derived);
  };
  rule.test = read_expression(node, {.axes = types, .admit = admit, .wants_condition = true});
  rule.columns = names_of(std::get<Expression>(rule.test).operands);
  return rule;
}

Rule read_exclude(const Node& node, const AxisTypes& types, const Strings& given, AxisReader& reader,
                  Mistakes& mistakes) {
  if (node.entries.empty())
    refuse(node.where, "an entry of `exclude` names axes and values, as in {{memory: global}}");
  Rule rule{.where = node.where};
  Strings keys;
  auto& conditions = rule.test.emplace<Rule::Exclusion>();
  const Fields fields = axis_fields(&node, "an entry of `exclude`", types, mistakes);
  for (const Field& field : fields.all()) {
    const AxisType type = known_axis(field.name, field.key->where, types, given);
    conditions.emplace_back();
    for (Axis& axis : reader.read(type, *field.value)) {
      rule.columns.push_back(axis.type.column);
      reader.add_rounded(axis);
      conditions.back().push_back(std::move(axis.values));
    }
    rule.reads_derived = rule.reads_derived || type.derived;
    keys.push_back(fmt::format("{}: {}", field.name,
                               field.value->is(Node::Type::text) ? printable(field.value->text, 32) : "..."));
  }
  rule.label = "exclude {" + join(keys) + "}";
  return rule;
}

Rule block_fits_variant(const Descriptor& plugin, const AxisTypes& types) {
  std::string text = "block.y == 1 and block.z == 1";
  for (const Variant& variant : plugin.variants) {
    if (variant.block_dimensions > 1)
      text += fmt::format(" or variant == '{}'{}", variant.name,
                          variant.block_dimensions == 2 ? " and block.z == 1" : "");
  }
  Rule rule = read_require(with_text({}, text), types, {});
  return {"the block has more dimensions than the variant takes", std::nullopt, rule.columns, rule.test};
}

}  // namespace warpsweep
