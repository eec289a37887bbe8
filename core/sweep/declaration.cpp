#include "sweep/declaration.hpp"

#include <cmath>

#include "sweep/starter.hpp"

namespace warpsweep {
namespace {

Kind kind_of(const Node& node) {
  const std::string_view text = trim(node.text);
  if (!text.empty() && (is_identifier(text.substr(0, 1)) || text.starts_with("::"))) return Kind::type;
  const double value = read_real(node);
  return has_text(text, ".") || text.ends_with('%') || value != std::floor(value) ? Kind::real
                                                                                  : Kind::integer;
}

std::string plugin_name(const Node* given, const Node* source) {
  std::string name(given != nullptr ? trim(given->as_text("a name"))
                                    : fs::path(source->as_text("the path of one file")).stem().string());
  if (given == nullptr) std::ranges::replace(name, '-', '_');
  if (!is_identifier(name))
    refuse((given != nullptr ? given : source)->where,
           "{} is not a valid name for a plugin: give a `name` of letters, digits and _", quote(name));
  return name;
}

void extend(const Fields& fields, DeclarationDraft& draft) {
  PluginSource& source = draft.source;
  for (const char* key : {"name", "parameters", "operations", "reference", "divide"}) {
    if (const Field* field = fields.find(key))
      draft.context.mistakes.add(field->key->where,
                                 "with `extends`, the other plugin supplies `{}`; leave it out", key);
  }
  const Node& node = *fields["extends"];
  source.codes = {
      library_code(draft.context.find_plugin(node.as_text("a plugin's name or path"), node.where))};
  Descriptor& plugin = draft.declaration.plugin =
      ask(node.where, [&] { return draft.context.plugins.describe(source); });
  // The extended plugin's tuning parameters apply only to its own variants, and the sweep's define axes only
  // to the declared variants.
  source.codes[0].takes_defines = false;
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
  const Node* file = fields[fields["source"] != nullptr ? "source" : "python"];
  if (fields["name"] == nullptr && file == nullptr)
    refuse(
        draft.where,
        "a declared plugin needs `source` or `python`, or a `name` if all of its variants have a `binary`");
  mistakes.attempt([&] { plugin.name = plugin_name(fields["name"], file); });
  const Fields parameters = named_fields(fields["parameters"], "`parameters`", mistakes);
  for (const Field& field : parameters.all())
    mistakes.attempt([&] { plugin.parameters.push_back(read_parameter(field, draft)); });
}

// Variants may share a tuning parameter, and each keeps its own default.
void add_tuning(const Field& field, Variant& variant, DeclarationDraft& draft) {
  Descriptor& plugin = draft.declaration.plugin;
  Parameter parameter = read_parameter(field, draft);
  Parameter* known = find_named(plugin.parameters, field.name);
  const bool is_shared = std::ranges::any_of(
      plugin.variants, [&](const Variant& each) { return each.tuning.contains(parameter.column()); });
  if (field.name == "size" || (known != nullptr && !is_shared) || draft.buffer_nodes.contains(field.name) ||
      find_named(plugin.buffers, field.name) != nullptr)
    refuse(field.key->where, "{} names a parameter or a buffer of the problem already", quote(field.name));
  if (known != nullptr && (known->kind != parameter.kind || known->unit != parameter.unit))
    refuse(field.value->where, "{} is of another kind in an earlier variant", quote(field.name));
  variant.tuning[parameter.column()] = std::exchange(parameter.default_value, "");
  parameter.tuning = true;
  (known != nullptr ? *known : plugin.parameters.emplace_back(parameter)).variants.push_back(variant.name);
}

Strings keys_of(const VariantSyntax& syntax) {
  Strings keys = syntax.keys;
  append(keys, {"tuning", "any_order"});
  return keys;
}

const VariantSyntax& syntax_of(const Node& variant, const DeclarationDraft& draft) {
  const std::vector<const VariantSyntax*> all = draft.context.plugins.syntaxes();
  for (const VariantSyntax* syntax : std::span(all).subspan(1)) {
    Strings rivals = syntax->keys;
    add_missing(rivals, keys_of(*all[0]));
    for (const Node::Entry& entry : variant.entries) {
      const std::string_view key = trim(entry.key->text);
      if (!find_name(all[0]->keys, key) &&
          (find_name(syntax->keys, key) || nearest_name(rivals, key) == syntax->keys[0]))
        return *syntax;
    }
  }
  return *all[0];
}

// Adds the variant and its tuning parameters to the plugin, and returns its keys.
Fields name_variant(const Field& field, const VariantSyntax& syntax, DeclarationDraft& draft) {
  Mistakes& mistakes = draft.context.mistakes;
  Descriptor& plugin = draft.declaration.plugin;
  if (find_named(plugin.variants, field.name) != nullptr)
    refuse(field.key->where, "plugin {} has a variant {} already", plugin.name, quote(field.name));
  Fields fields(field.value, "a variant", keys_of(syntax), mistakes);
  Variant& variant = plugin.variants.emplace_back(field.name);
  const Fields tuning = named_fields(fields["tuning"], "`tuning`", mistakes);
  for (const Field& each : tuning.all()) add_tuning(each, variant, draft);
  return fields;
}

void read_variant(const Field& field, const Fields& fields, const VariantSyntax& syntax,
                  DeclarationDraft& draft) {
  Descriptor& plugin = draft.declaration.plugin;
  Variant& variant = plugin.variants.back();
  if (const Node* unordered = fields["any_order"]) {
    const Strings outputs = plugin.output_names();
    for (const Node* name : unordered->as_list())
      variant.any_order.push_back(choose(outputs, *name, "output"));
  }
  DeclaredVariant& declared = draft.declaration.variants.emplace_back(field.name);
  draft.syntaxes.push_back(&syntax);
  draft.launch_nodes.emplace_back();
  const Code code = syntax.read(field, fields, draft);
  declared.code = add_code(code, draft.source);
  variant.takes_defines = code.takes_defines;
}

// Also names the one that is the reference. Returns whether all variants and tuning parameters are known.
bool read_variants(const Node& node, DeclarationDraft& draft) {
  Mistakes& mistakes = draft.context.mistakes;
  Fields variants;
  bool has_all_names = mistakes.reads_whole([&] { variants = named_fields(&node, "`variants`", mistakes); });
  if (variants.all().empty())
    refuse(node.where,
           "`variants` needs at least one, as in {{plain: {{kernel: scale, arguments: [x, n], items: n}}}}");
  for (const Field& field : variants.all()) {
    const VariantSyntax& syntax = syntax_of(*field.value, draft);
    Fields keys;
    if (mistakes.reads_whole([&] { keys = name_variant(field, syntax, draft); })) {
      mistakes.attempt([&] { read_variant(field, keys, syntax, draft); });
    } else {
      has_all_names = false;
    }
  }
  const Node* reference = draft.fields["reference"];
  if (reference != nullptr && !reference->is(Node::Type::map)) {
    mistakes.attempt([&] {
      draft.declaration.reference =
          mistakes.despite_typo([&] { return choose(names_of(variants.all()), *reference, "variant"); });
    });
  }
  return has_all_names;
}

void read_reference(const Node& node, DeclarationDraft& draft) {
  Declaration& declaration = draft.declaration;
  declaration.plugin.checks = true;
  if (node.entries.size() == 1 && trim(node.entries[0].key->text) == "function" &&
      !contains(declaration.plugin.output_names(), "function"))
    refuse(node.where, "`reference` names a variant; declare the function under `variants` first");
  if (node.is(Node::Type::map)) return read_expected_files(node, draft);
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

// NOLINTNEXTLINE(misc-no-recursion): the nesting of a document is bounded.
void find_blanks(const Node& node, Mistakes& mistakes) {
  if (trim(node.text) == draft_blank)
    mistakes.add(node.where, "replace {} with the value that `warpsweep new` could not read from the source",
                 draft_blank);
  for (const Node* item : node.items) find_blanks(*item, mistakes);
  for (const Node::Entry& entry : node.entries) find_blanks(*entry.value, mistakes);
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
  for (const std::string& key : names_of(declaration_keys)) {
    if (fields[key] != nullptr && !contains({"source", "python", "extends", "parameters"}, key))
      add_to_hash(*fields[key], hash.add(key));
  }
  for (const Parameter& each : declaration.plugin.parameters) hash.add(each.name).add(name_of(each.kind));
  // A buffer's seeded values follow from its place.
  return hash.add(join(names_of(declaration.buffers))).text('d');
}

}  // namespace

fs::path code_file(const Node& node, const DeclarationDraft& draft) {
  const fs::path path =
      draft.context.relocation(draft.context.folder / trim(node.as_text("the path of a file of code")));
  if (!is_file(path))
    refuse(node.where, "{} is not a file; paths here start from the sweep file's folder",
           quote(path.string()));
  return fs::canonical(path.parent_path() / ".") / path.filename();
}

std::size_t add_code(const Code& code, PluginSource& source) {
  const std::size_t place = index_of(source.codes, code);
  if (place == source.codes.size()) source.codes.push_back(code);
  return place;
}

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

  AxisType type{{.name = field.name}};
  if (value->is(Node::Type::map)) {
    value = Fields(value, "a file parameter", names_of(file_keys), context.mistakes)["file"];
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

bool read_declaration(const Node& node, const Node* commands, const Strings& axes, const ReadContext& context,
                      Sweep& sweep) {
  Mistakes& mistakes = context.mistakes;
  const std::size_t earlier_gaps = mistakes.gaps();
  const auto has_gaps = [&] { return mistakes.gaps() != earlier_gaps; };
  find_blanks(node, mistakes);
  const Fields fields(&node, "`plugin`", names_of(declaration_keys), mistakes);
  if (has_gaps()) return false;
  if (fields["variants"] == nullptr) refuse(node.where, "a declared plugin needs `variants`");
  Declaration& declaration = sweep.source.declaration;
  DeclarationDraft draft{context, sweep.source, declaration, fields, node.where};
  mistakes.attempt([&] {
    const fs::path file = fields["source"] != nullptr ? code_file(*fields["source"], draft) : "";
    if (commands != nullptr && file.empty())
      refuse(commands->where, "`commands` gives the flags of a `source`, and this plugin has none");
    if (commands != nullptr) add_flags_of_commands(*commands, file, sweep.source);
  });
  const bool has_problem = mistakes.reads_whole([&] {
    if (fields["extends"] != nullptr) {
      extend(fields, draft);
    } else {
      read_problem(fields, draft);
    }
    name_buffers(fields["buffers"], draft);
  });
  if (!has_problem) return false;

  const bool has_all_names = read_variants(*fields["variants"], draft);
  read_buffers(draft);
  if (fields["operations"] != nullptr)
    mistakes.attempt(
        [&] { declaration.operations = FormulaReader(declaration).number(*fields["operations"]); });
  if (has_all_names) sweep.plugin = declaration.plugin;
  if (has_gaps()) return false;

  if (fields["divide"] != nullptr) mistakes.attempt([&] { read_divide(*fields["divide"], declaration); });
  if (fields["reference"] != nullptr) read_reference(*fields["reference"], draft);
  if (!declaration.plugin.checks && fields["extends"] == nullptr)
    add_missing(context.warnings,
                {node.where.text() + ": there is no `reference`, so no row will be checked; name the variant "
                                     "that you trust, or files of expected values"});
  check_buffers(draft);
  if (has_gaps()) return false;

  declaration.hash = hash_of(fields, declaration);
  sweep.plugin = declaration.plugin;
  check_pointer_lists(draft);
  check_macros(axes, draft);
  mistakes.attempt([&] { check_functions(draft); });
  for (std::size_t i = 0; i < declaration.variants.size(); ++i) {
    if (const auto check = draft.syntaxes[i]->check) mistakes.attempt([&] { check(i, draft); });
  }
  return true;
}

}  // namespace warpsweep
