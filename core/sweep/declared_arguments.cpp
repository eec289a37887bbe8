// The `arguments` of a launch. A list or a mapping among them stands for the members of a struct.
#include "sweep/declaration.hpp"

namespace warpsweep {
namespace {

// A struct's member may be named tensor_map too, but its value is then a mapping.
bool is_tensor_map(const Node& node) {
  return std::ranges::any_of(node.entries, [](const Node::Entry& entry) {
    return find_name({"tensor_map"}, trim(entry.key->text)) && entry.value->is(Node::Type::text);
  });
}

// Its keys are the places of values among the argument's bytes.
bool is_by_bytes(const Node& node) {
  return !node.entries.empty() && parse<std::size_t>(trim(node.entries[0].key->text));
}

std::string name_of_byte(const Node& key) {
  const auto byte = parse<std::size_t>(trim(key.as_text("a number of bytes")));
  if (!byte) refuse(key.where, "{} is not a number of bytes, as the first key here is", quote(key.text));
  return std::to_string(*byte);
}

class ArgumentReader {
 public:
  ArgumentReader(FormulaReader& formulas, DeclaredLaunch& launch, Mistakes& mistakes)
      : formulas_(&formulas), launch_(&launch), mistakes_(&mistakes) {}

  std::vector<Location> read(const Node& arguments) {
    for (const Node* argument : arguments.as_list())
      mistakes_->attempt([&] { add(*argument, {launch_->arguments++}); });
    return std::move(places_);
  }

 private:
  // NOLINTNEXTLINE(misc-no-recursion): the nesting of a document is bounded.
  void add(const Node& node, DeclaredValue value) {
    const auto member = [&](const std::string& step) {
      DeclaredValue inner = value;
      inner.members.push_back(step);
      return inner;
    };
    if (is_tensor_map(node)) {
      value.given = read_tensor_map(node);
    } else if (value.byte && (!node.items.empty() || !node.entries.empty())) {
      refuse(node.where, "a value that is placed by its byte has no members; give each its own byte");
    } else if (value.members.empty() && is_by_bytes(node)) {
      const Fields bytes(&node, "an argument's bytes", name_of_byte, *mistakes_);
      for (const Field& field : bytes.all())
        add(*field.value, {.argument = value.argument, .byte = parse<std::size_t>(field.name)});
      return;
    } else if (!node.items.empty() || !node.entries.empty()) {
      for (std::size_t i = 0; i < node.items.size(); ++i) add(*node.items[i], member(std::to_string(i)));
      const Fields named = named_fields(node.is(Node::Type::map) ? &node : nullptr, "a struct", *mistakes_);
      for (const Field& field : named.all()) add(*field.value, member(field.name));
      return;
    } else if (node.is(Node::Type::text) || node.is(Node::Type::empty)) {
      const std::string text = lower(trim(node.as_text("a buffer, null or an expression")));
      if (std::optional<PointerTo> pointer = formulas_->pointer(node)) {
        value.given = std::move(*pointer);
      } else if (!contains({"null", "nullptr", "~"}, text)) {
        value.given = formulas_->number(node);
      }
    }
    launch_->values.push_back(std::move(value));
    places_.push_back(node.where);
  }

  DeclaredTensorMap read_tensor_map(const Node& node) {
    const Fields keys(&node, "a tensor map", names_of(tensor_map_keys), *mistakes_);
    const std::optional<PointerTo> start = formulas_->pointer(*keys["tensor_map"]);
    if (!start) refuse(keys["tensor_map"]->where, "{} is not a buffer", quote(keys["tensor_map"]->text));
    if (keys["box"] == nullptr)
      refuse(node.where, "a tensor map needs a `box`, the extents that one copy moves, as in [64, 64]");
    DeclaredTensorMap map{*start};
    for (const auto& [key, list] : {std::pair("shape", &map.shape),
                                    {"strides", &map.strides},
                                    {"box", &map.box},
                                    {"element_strides", &map.element_strides}}) {
      if (keys[key] != nullptr) *list = formulas_->numbers(*keys[key]);
    }
    for (const auto& [key, bytes] : {std::pair("swizzle", &map.swizzle),
                                     {"interleave", &map.interleave},
                                     {"l2_promotion", &map.l2_promotion}}) {
      if (keys[key] != nullptr) *bytes = formulas_->number(*keys[key]);
    }
    if (keys["type"] != nullptr) map.type = choose({"tf32", "tf32_ftz", "float_ftz"}, *keys["type"], "type");
    map.fills_with_nan =
        keys["oob_fill"] != nullptr && choose({"zero", "nan"}, *keys["oob_fill"], "fill") == "nan";
    return map;
  }

  FormulaReader* formulas_;
  DeclaredLaunch* launch_;
  Mistakes* mistakes_;
  std::vector<Location> places_;
};

}  // namespace

std::vector<Location> read_arguments(const Node& arguments, FormulaReader& formulas, DeclaredLaunch& launch,
                                     Mistakes& mistakes) {
  return ArgumentReader(formulas, launch, mistakes).read(arguments);
}

}  // namespace warpsweep
