#include "sweep/declaration.hpp"

#include <cmath>

#include "declared/arguments.hpp"
#include "sweep/scalars.hpp"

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
    refuse(node.where, "{} is no file; paths here start from the sweep file's folder", quote(path.string()));
  return fs::canonical(path.parent_path() / ".") / path.filename();
}

std::string plugin_name(const Node* given, const Node& source) {
  std::string name(given != nullptr ? trim(given->as_text("a name")) : fs::path(source.text).stem().string());
  if (given == nullptr) std::ranges::replace(name, '-', '_');
  if (!is_identifier(name))
    refuse((given != nullptr ? *given : source).where,
           "{} is no name for a plugin: give a `name` of letters, digits and _", quote(name));
  return name;
}

void extend(const Fields& fields, PluginSource& source, DeclarationDraft& draft) {
  for (const char* key : {"name", "parameters", "operations", "reference"}) {
    if (const Field* field = fields.find(key))
      draft.context.mistakes.add(
          {field->key->where,
           fmt::format("with `extends`, the other plugin supplies `{}`; leave it out", key)});
  }
  const Node& node = *fields["extends"];
  Descriptor& plugin = draft.declaration.plugin = ask(node.where, [&] {
    source.path = draft.context.plugins->find(std::string(trim(node.as_text("a plugin's name or path"))),
                                              source.folder);
    return draft.context.plugins->describe(source);
  });
  // Its own tuning and the sweep's defines each keep to their own variants.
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

void check_macros(const PluginSource& source, const Strings& axes, const DeclarationDraft& draft) {
  const ReadContext& context = draft.context;
  for (const auto& [variant, use] : draft.define_axes) {
    if (!contains(axes, use.name)) {
      context.mistakes.add({use.where, fmt::format("{} is no axis of this sweep", quote(use.name))});
    } else if (variant == draft.declaration.reference) {
      context.mistakes.add({use.where, fmt::format("the reference runs without the define axes; make {0} a "
                                                   "`tuning` parameter, and add `defines: {{{0}: {0}}}`",
                                                   define_prefix.remove_from(use.name))});
    }
  }
  for (const auto& [name, where] : draft.macros) {
    if (contains(axes, define_prefix.add_to(name)))
      context.mistakes.add(
          {where, fmt::format("{0} is set here and by the axis define.{0}; keep one", name)});
    if (!ask(where, [&, &macro = name] { return context.plugins->mentions(source, macro); }))
      add_missing(context.warnings, {fmt::format("{}: {} never mentions {}", where.text(),
                                                 source.main_file().filename().string(), quote(name))});
  }
}

// The place of the kernel or the symbol that the compiler did not find.
Location place_of(const UnknownName& unknown, std::size_t variant, const DeclarationDraft& draft,
                  Scope& scope) {
  const std::vector<DeclaredLaunch>& launches = draft.declaration.variants[variant].launches;
  for (const DeclaredBuffer& buffer : draft.declaration.buffers) {
    if (buffer.symbol == unknown.name) return draft.buffer_nodes.at(buffer.name)->where;
  }
  const auto found = std::ranges::find(launches, unknown.name, [&](const DeclaredLaunch& launch) {
    scope.enter(launch);
    return scope.instantiate(launch.kernel);
  });
  return draft.launch_nodes[variant]
      .at(static_cast<std::size_t>(found - launches.begin()) % launches.size())
      .kernel;
}

void check_signatures(const PluginSource& source, std::size_t index, const DeclarationDraft& draft) {
  const Descriptor& plugin = draft.declaration.plugin;
  const DeclaredVariant& variant = draft.declaration.variants[index];
  const std::vector<DeclarationDraft::LaunchNodes>& nodes = draft.launch_nodes[index];
  Scope scope(draft.declaration, default_configuration(plugin, variant.name, default_problem(plugin)),
              source.folder);
  std::vector<Module> modules;
  try {
    modules = ask(nodes[0].kernel, [&] { return draft.context.plugins->modules_of(source, variant); });
  } catch (const UnknownName& unknown) {
    refuse(place_of(unknown, index, draft, scope), "{}", unknown.message);
  }
  for (const DeclaredBuffer& buffer : draft.declaration.buffers) {
    const Location& where = draft.buffer_nodes.at(buffer.name)->where;
    try {
      if (index == 0 && !buffer.symbol.empty()) ask(where, [&] { match_symbol(buffer, modules[0], scope); });
    } catch (const ArgumentError& error) {
      draft.context.mistakes.add({where, error.message});
    }
  }
  for (std::size_t i = 0; i < modules.size(); ++i) {
    const DeclaredLaunch& launch = variant.launches[i];
    try {
      ask(nodes[i].arguments, [&] {
        scope.enter(launch);
        match_arguments(launch, *find_named(modules[i].kernels, scope.instantiate(launch.kernel)), scope);
      });
    } catch (const ArgumentError& error) {
      draft.context.mistakes.add(
          {error.argument ? nodes[i].each_argument[*error.argument]->where : nodes[i].arguments,
           error.message});
    }
  }
}

}  // namespace

Fields named_fields(const Node* map, std::string_view what, Mistakes& mistakes) {
  const auto name_of = [](const Node& key) {
    std::string name(trim(key.as_text("a name")));
    if (!is_identifier(name)) refuse(key.where, "{} is no name: use letters, digits and _", quote(name));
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
      refuse(value->where, "{} is no number and no type; a file is written as {{file: PATH}}",
             quote(value->text));
  }
  if (field.name == "size") {
    if (type.kind != Kind::integer) refuse(value->where, "size must be an integer");
    type.unit = "elements";
    type.minimum = "1";
  }
  Parameter parameter = type;  // NOLINT(cppcoreguidelines-slicing): the column follows from the name.
  parameter.default_value = context.pool.spell(
      AxisReader(context.pool, context.folder, context.mistakes, context.warnings).read_one(type, *value));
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
  if (fields["reference"] != nullptr) read_reference(*fields["reference"], draft);
  for (const DeclaredBuffer& declared : declaration.buffers) {
    const Buffer* buffer = find_named(declaration.plugin.buffers, declared.name);
    const Location& where = draft.buffer_nodes.at(declared.name)->where;
    if (declared.type.empty()) {
      mistakes.add(
          {where, fmt::format("no variant has the scratch buffer {} among its arguments", declared.name)});
    } else if (declared.length.empty() && (buffer == nullptr || (!buffer->file && !buffer->expected_file))) {
      mistakes.add(
          {where, fmt::format("buffer {} needs a `length`, or a file that gives it one", declared.name)});
    }
  }
  stop_after_mistakes();

  sweep.source.declared = declaration;
  sweep.plugin = declaration.plugin;
  check_macros(sweep.source, axes, draft);
  for (std::size_t i = 0; i < declaration.variants.size(); ++i)
    mistakes.attempt([&] { check_signatures(sweep.source, i, draft); });
}

}  // namespace warpsweep
