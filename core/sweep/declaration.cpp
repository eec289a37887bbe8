#include "sweep/declaration.hpp"

#include <cmath>

#include "declared/division.hpp"
#include "syntax/scalars.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

Kind kind_of(const Node& node) {
  const std::string_view text = trim(node.text);
  if (!text.empty() && (is_identifier(text.substr(0, 1)) || text.starts_with("::"))) return Kind::type;
  const double value = read_real(node);
  return text.find('.') != std::string_view::npos || text.ends_with('%') || value != std::floor(value)
             ? Kind::real
             : Kind::integer;
}

fs::path source_file(const Node& node, const fs::path& folder) {
  const fs::path path = folder / trim(node.as_text("the path of a CUDA source file"));
  std::error_code unknown;
  if (!fs::is_regular_file(path, unknown))
    refuse(node.where, "{} is not a file; paths here start from the sweep file's folder",
           quote(path.string()));
  return fs::canonical(path.parent_path() / ".") / path.filename();
}

std::string plugin_name(const Node* given, const Node& source) {
  std::string name(given != nullptr ? trim(given->as_text("a name")) : fs::path(source.text).stem().string());
  if (given == nullptr) std::ranges::replace(name, '-', '_');
  if (!is_identifier(name))
    refuse((given != nullptr ? *given : source).where,
           "{} is not a valid name for a plugin: give a `name` of letters, digits and _", quote(name));
  return name;
}

void extend(const Fields& fields, PluginSource& source, DeclarationDraft& draft) {
  for (const char* key : {"name", "parameters", "operations", "reference", "divide"}) {
    if (const Field* field = fields.find(key))
      draft.context.mistakes.add(
          {field->key->where,
           fmt::format("with `extends`, the other plugin supplies `{}`; leave it out", key)});
  }
  const Node& node = *fields["extends"];
  Descriptor& plugin = draft.declaration.plugin = ask(node.where, [&] {
    source.path =
        draft.context.plugins.find(std::string(trim(node.as_text("a plugin's name or path"))), source.folder);
    return draft.context.plugins.describe(source);
  });
  // The extended plugin's tuning parameters apply only to its own variants, and the sweep's define axes only
  // to the declared variants.
  for (Variant& variant : plugin.variants) variant.takes_defines = false;
  for (Parameter& parameter : plugin.parameters) {
    if (parameter.kind == Kind::define) {
      parameter.tuning = true;
      parameter.variants.clear();
    } else if (parameter.tuning && parameter.variants.empty()) {
      parameter.variants = names_of(plugin.variants);
    }
  }
}

void read_problem(const Fields& fields, DeclarationDraft& draft) {
  Mistakes& mistakes = draft.context.mistakes;
  Descriptor& plugin = draft.declaration.plugin;
  mistakes.attempt([&] { plugin.name = plugin_name(fields["name"], *fields["source"]); });
  const Fields parameters = named_fields(fields["parameters"], "`parameters`", mistakes);
  for (const Field& field : parameters.all())
    mistakes.attempt([&] { plugin.parameters.push_back(read_parameter(field, draft)); });
}

void read_reference(const Node& node, DeclarationDraft& draft) {
  Declaration& declaration = draft.declaration;
  declaration.plugin.checks = true;
  if (node.is(Node::Type::map)) return read_expected_files(node, draft);
  declaration.reference = choose(names_of(declaration.variants), node, "variant");
  if (std::ranges::none_of(declaration.plugin.buffers, is_written, &Buffer::role))
    refuse(
        node.where,
        "no buffer has `role: output` or `role: in-out`, so there is nothing to compare with the reference");
}

void read_divide(const Node& node, Declaration& declaration) {
  Descriptor& plugin = declaration.plugin;
  const std::string name = choose(names_of(plugin.parameters), node, "parameter");
  find_named(plugin.parameters, name)->divides = true;
  if (const std::string fault = plugin.fault_in_division(); !fault.empty()) refuse(node.where, "{}", fault);
  for (const DeclaredVariant& variant : declaration.variants) {
    if (const std::string why = why_not_divisible(variant, declaration); !why.empty())
      refuse(node.where, "{}", why);
  }
}

// The order of a mapping's keys has no say, and nor has how its entries came there.
// NOLINTNEXTLINE(misc-no-recursion): the nesting of a document is bounded.
void add_to_hash(const Node& node, Hash& hash) {
  std::map<std::string_view, const Node*> entries;
  for (const Node::Entry& entry : node.entries) entries.emplace(trim(entry.key->text), entry.value);
  hash.add(trim(node.text)).add(fmt::format("{} {}", node.items.size(), entries.size()));
  for (const Node* item : node.items) add_to_hash(*item, hash);
  for (const auto& [key, value] : entries) add_to_hash(*value, hash.add(key));
}

// It is made of the sweep file's own words, so it does not change when a later version gains a key.
std::string hash_of(const Fields& fields, const Declaration& declaration) {
  Hash hash;
  for (const std::string& key : declaration_keys) {
    if (fields[key] != nullptr && !contains({"source", "extends", "parameters"}, key))
      add_to_hash(*fields[key], hash.add(key));
  }
  for (const Parameter& each : declaration.plugin.parameters) hash.add(each.name).add(name_of(each.kind));
  // A buffer's seeded values follow from its place.
  return hash.add(join(names_of(declaration.buffers))).text('d');
}

}  // namespace

Fields named_fields(const Node* map, std::string_view what, Mistakes& mistakes) {
  const auto name_of = [](const Node& key) {
    std::string name(trim(key.as_text("a name")));
    if (!is_identifier(name))
      refuse(key.where, "{} is not a valid name: use letters, digits and _", quote(name));
    return name;
  };
  return {map, what, name_of, mistakes};
}

Parameter read_parameter(const Field& field, const DeclarationDraft& draft) {
  const ReadContext& context = draft.context;
  if ((field.name != "size" && contains(reserved_names, field.name)) ||
      contains({"true", "false", "null"}, field.name))
    refuse(field.key->where,
           "{} is the name of a built-in axis or a word of expressions; rename the parameter",
           quote(field.name));
  const Node* value = field.value;
  if (value->is(Node::Type::list))
    refuse(value->where, "give {} one default here, and the values to try under `axes`", field.name);

  AxisType type;
  type.name = field.name;
  if (value->is(Node::Type::map)) {
    value = Fields(value, "a file parameter", {"file"}, context.mistakes)["file"];
    if (value == nullptr) refuse(field.value->where, "a file parameter is written as {{file: PATH}}");
    type.kind = Kind::file;
  } else if (contains({"true", "false"}, lower(value->as_text("a number, a type or {file: PATH}")))) {
    type.unit = boolean_unit;
  } else {
    type.kind = kind_of(*value);
    if (type.kind == Kind::type && value->text.find_first_of("./") != std::string::npos)
      refuse(value->where, "{} is neither a number nor a type; a file is written as {{file: PATH}}",
             quote(value->text));
  }
  if (field.name == "size") {
    if (type.kind != Kind::integer) refuse(value->where, "size must be an integer");
    type.unit = "elements";
    type.minimum = "1";
  }
  Parameter parameter = type;  // NOLINT(cppcoreguidelines-slicing): the column follows from the name.
  parameter.default_value = context.pool.spell(context.axis_reader().read_one(type, *value));
  return parameter;
}

void read_declaration(const Node& node, const Strings& axes, const ReadContext& context, Sweep& sweep) {
  Mistakes& mistakes = context.mistakes;
  const std::size_t earlier_mistakes = mistakes.count();
  // Each stage builds on the one before, whose mistakes would only lead to more.
  const auto stop_after_mistakes = [&] {
    if (mistakes.count() != earlier_mistakes) mistakes.throw_if_any();
  };
  const Fields fields(&node, "`plugin`", declaration_keys, mistakes);
  stop_after_mistakes();
  for (const char* key : {"source", "variants"}) {
    if (fields[key] == nullptr) refuse(node.where, "a declared plugin needs `{}`", key);
  }
  DeclarationDraft draft{context};
  Declaration& declaration = draft.declaration;
  declaration.source = source_file(*fields["source"], context.folder);
  if (fields["extends"] != nullptr) {
    extend(fields, sweep.source, draft);
  } else {
    read_problem(fields, draft);
  }
  name_buffers(fields["buffers"], draft);
  stop_after_mistakes();

  read_variants(*fields["variants"], draft);
  read_buffers(draft);
  if (fields["operations"] != nullptr)
    mistakes.attempt(
        [&] { declaration.operations = FormulaReader(declaration).number(*fields["operations"]); });
  stop_after_mistakes();
  if (fields["divide"] != nullptr) read_divide(*fields["divide"], declaration);
  if (fields["reference"] != nullptr) read_reference(*fields["reference"], draft);
  for (const DeclaredBuffer& declared : declaration.buffers) {
    const Buffer* buffer = find_named(declaration.plugin.buffers, declared.name);
    const Location& where = draft.buffer_nodes.at(declared.name)->where;
    if (declared.type.empty()) {
      mistakes.add(
          {where, fmt::format("no variant has the scratch buffer {} among its arguments", declared.name)});
    } else if (!declared.length && (buffer == nullptr || (!buffer->file && !buffer->expected_file))) {
      mistakes.add(
          {where, fmt::format("buffer {} needs a `length`, or a file that gives it one", declared.name)});
    }
  }
  stop_after_mistakes();

  declaration.hash = hash_of(fields, declaration);
  sweep.source.declared = declaration;
  sweep.plugin = declaration.plugin;
  check_macros(sweep.source, axes, draft);
  for (std::size_t i = 0; i < declaration.variants.size(); ++i)
    mistakes.attempt([&] { check_signatures(sweep.source, i, draft); });
}

}  // namespace warpsweep
