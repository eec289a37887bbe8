#include "sweep/reader.hpp"

#include "sweep/declaration.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t max_sweeps = 1000;

Fields sweep_fields(const Node& node, bool is_root, Mistakes& mistakes) {
  Strings keys = names_of(sweep_keys);
  if (is_root) keys.emplace_back("sweeps");
  const auto name_of = [&](const Node& key) -> std::string {
    if (key.text.starts_with("x-")) return "";  // A place for anchors.
    if (find_name({"variant", "size", "block", "memory", "chunks", "cache", "seed"}, key.text))
      refuse(key.where, "{} is an axis; indent it under `axes:`", quote(key.text));
    if (find_name(names_of(setting_table), key.text))
      refuse(key.where, "{} belongs under `measure:`", quote(key.text));
    if (find_name(names_of(declaration_keys), key.text))
      refuse(key.where, "{} belongs under `plugin:`", quote(key.text));
    return choose(keys, key, "key");
  };
  return {&node, "a sweep", name_of, mistakes};
}

// Each layer overrides those before it. A block is given by `block` or by its parts, so either form replaces
// the other.
Fields gather_axes(std::span<const Node* const> layers, const AxisTypes& types, Mistakes& mistakes) {
  Fields axes;
  for (const Node* layer : layers) {
    const Fields newer = axis_fields(layer, "`axes`", types, mistakes);
    for (const std::string& part : block_columns) {
      if (newer["block"] != nullptr) axes.erase(part);
      if (newer[part] != nullptr) axes.erase("block");
    }
    axes = newer.over(axes);
  }
  return axes;
}

// A --set replaces a column of `problems`, as it does any axis.
void require_not_among_axes(const Field& column, const Fields& axes) {
  if (const Field* axis = axes.find(column.name); axis != nullptr && !axis->key->where.is_in_option())
    refuse(axis->key->where, "{} is a column of `problems` too; give it in one place", column.name);
}

std::string another_type(const std::string& name) {
  const Element element = find_data_type(name)->element;
  if (is_floating(element)) return element == Element::f32 ? "double" : "float";
  return element == Element::i32 ? "long" : "int";
}

class SweepReader {
 public:
  // `overrides` has a map of axes for each --set.
  SweepReader(const Fields& own, const Fields& defaults, const std::vector<const Node*>& overrides,
              const ReadContext& context)
      : own_(&own),
        defaults_(&defaults),
        fields_(own.over(defaults)),
        layers_{defaults["axes"], own["axes"]},
        context_(&context),
        mistakes_(&context.mistakes),
        problems_(fields_["problems"], context.folder, context.mistakes) {
    append(layers_, overrides);
  }

  Sweep read(const Location& start) {
    sweep_.start = start;
    sweep_.settings =
        read_settings(nested("measure", names_of(setting_table)), context_->plugins, *mistakes_);
    mistakes_->attempt([&] { read_sample_or_search(); });
    bool has_code = false;
    mistakes_->attempt([&] { has_code = read_plugin(); });
    if (sweep_.plugin.variants.empty()) {
      check_common_axes();
      return std::move(sweep_);
    }

    const Fields axes = gather_axes(layers_, AxisTypes(sweep_.plugin), *mistakes_);
    std::vector<Field> given = problems_.name_columns(AxisTypes(sweep_.plugin), context_->warnings);
    for (const Field& column : given) require_not_among_axes(column, axes);
    append(given, axes.all());
    for (const Field& field : given) {
      if (has_code && define_prefix.starts(field.name)) mistakes_->attempt([&] { check_define(field); });
    }
    const AxisTypes types(sweep_.plugin);
    const Location& where = fields_["axes"] != nullptr ? fields_.find("axes")->key->where : start;
    auto [problems, weights] = problems_.read(types, context_->axis_reader(), axes);
    sweep_.weights = std::move(weights);
    sweep_.axes = read_axis_groups(axes, fields_["zip"], std::move(problems), where, types,
                                   context_->axis_reader(), *mistakes_);
    if (has_code && axes[flags_column] != nullptr)
      mistakes_->attempt([&] { check_flags(axes[flags_column]->where); });
    read_rules(types, names_of(given));
    if (layers_.size() > written_layers) read_written_axes(types);
    return std::move(sweep_);
  }

 private:
  Fields nested(const char* key, const Strings& names) const {
    const std::string what = fmt::format("`{}`", key);
    return Fields((*own_)[key], what, names, *mistakes_)
        .over(Fields((*defaults_)[key], what, names, *mistakes_));
  }

  void read_sample_or_search() {
    if (fields_["sample"] != nullptr) sweep_.sample = read_sample(*fields_["sample"], *mistakes_);
    const Field* search = fields_.find("search");
    if (search == nullptr) return;
    sweep_.search_where = search->key->where;
    if (sweep_.sample)
      refuse(search->key->where, "give either `search` or `sample`; a search draws its own points");
    sweep_.search = read_search(*search->value, sweep_.settings, *mistakes_);
  }

  // Returns false if mistakes have left the plugin without code that could be asked about macros and flags.
  bool read_plugin() {
    const Node* plugin = fields_["plugin"];
    if (plugin == nullptr) refuse(sweep_.start, "no plugin is named; add `plugin: NAME`");
    PluginSource& source = sweep_.source;
    source.folder = context_->folder;
    source.relocation = context_->relocation;
    const Fields compile = nested("compile", names_of(compile_keys));
    read_compile(compile, source);
    if (plugin->is(Node::Type::map))
      return read_declaration(*plugin, compile["commands"], typed_axis_names(), *context_, sweep_);

    const std::string& typed = plugin->as_text("a plugin's name or path, or a mapping that declares one");
    source.codes = {library_code(context_->find_plugin(typed, plugin->where))};
    if (!compile.all().empty() && !source.is_compiled())
      refuse(compile.all()[0].key->where,
             "`compile` is for a plugin that is a .cu file, or is declared here");
    if (source.compiler == "nvrtc")
      refuse(compile["compiler"]->where, "a C++ plugin has host code, which only nvcc can compile");
    if (compile["commands"] != nullptr)
      add_flags_of_commands(*compile["commands"], source.codes[0].file, source);
    sweep_.plugin = ask(plugin->where, [&] { return context_->plugins.describe(source); });
    return true;
  }

  // These axes mean the same for every plugin, so their values can be checked although it is unknown.
  void check_common_axes() const {
    const Descriptor any_plugin;
    const AxisTypes types(any_plugin);
    for (const Node* layer : layers_) {
      for (std::size_t i = 0; layer != nullptr && i < layer->entries.size(); ++i) {
        const auto& [key, values, merged] = layer->entries[i];
        if (find_name({"block", "memory", "cache", "seed"}, trim(key->text)))
          context_->axis_reader().read(*types.find(trim(key->text)), *values);
      }
    }
  }

  Strings typed_axis_names() const {
    Strings names = problems_.typed_names();
    for (const Node* layer : layers_) {
      for (std::size_t i = 0; layer != nullptr && i < layer->entries.size(); ++i)
        names.emplace_back(trim(layer->entries[i].key->text));
    }
    return names;
  }

  void check_define(const Field& field) {
    const Location& where = field.key->where;
    const PluginSource& source = sweep_.source;
    const std::string macro(define_prefix.remove_from(field.name));
    if (source.defined_code() == nullptr) refuse(where, "{} needs a plugin that is a .cu file", field.name);
    if (!ask(where, [&] { return context_->plugins.mentions(source, macro); }))
      refuse(where,
             "{} never mentions {}, so it would change nothing; the names of macros are case-sensitive",
             source.defined_code()->file.filename().string(), quote(macro));
    if (source.defined_code() == source.library()) note_if_it_sets_types(macro, *field.value);
  }

  void check_flags(const Location& where) {
    for (const std::string& flags : sweep_.axes.texts_of(flags_column, context_->pool)) {
      if (sweep_.source.defined_code() == nullptr)
        refuse(where, "flags needs a plugin that is a .cu file, or declared kernels");
      ask(where, [&] { context_->plugins.require_flags(sweep_.source, flags); });
    }
  }

  // A define that changes the type of a buffer changes the problem, whether or not the plugin says so.
  void note_if_it_sets_types(const std::string& macro, const Node& values) {
    Strings types;
    for (const Node* value : values.as_list()) {
      if (find_data_type(trim(value->text)) != nullptr) types.emplace_back(trim(value->text));
    }
    // A single type may be the source's default, which changes nothing, so a second one is tried beside it.
    if (types.size() == 1) types.push_back(another_type(types[0]));
    if (types.empty() || !context_->plugins.changes_types(sweep_.source, macro, types)) return;
    Parameter* known = find_named(sweep_.plugin.parameters, macro);
    (known != nullptr && known->kind == Kind::define ? *known : sweep_.plugin.parameters.emplace_back()) = {
        .name = macro, .kind = Kind::define, .sets_types = true};
  }

  // The file need not be valid without its --set options.
  void read_written_axes(const AxisTypes& types) {
    Mistakes ignored;
    Strings unheard;
    const Fields axes = gather_axes(std::span(layers_).first(written_layers), types, ignored);
    const AxisReader values(context_->pool, context_->folder, ignored, unheard);
    sweep_.written_axes = read_axis_groups(axes, fields_["zip"], problems_.read(types, values, axes).axes,
                                           sweep_.axes.where, types, values, ignored);
    ignored.attempt([&] { sweep_.written_axes->tie_chunks_to_memory(context_->pool); });
  }

  void read_rules(const AxisTypes& types, const Strings& given) {
    sweep_.rules.push_back(block_fits_variant(sweep_.plugin, types));
    AxisReader values = context_->axis_reader();
    for (const char* key : {"require", "exclude"}) {
      if (fields_[key] == nullptr) continue;
      for (const Node* node : fields_[key]->as_list()) {
        mistakes_->attempt([&] {
          sweep_.rules.push_back(std::string_view(key) == "require"
                                     ? read_require(*node, types, given)
                                     : read_exclude(*node, types, given, values, *mistakes_));
        });
      }
    }
  }

  static constexpr std::size_t written_layers = 2;

  const Fields* own_;
  const Fields* defaults_;
  Fields fields_;
  // The maps of axes: the file's defaults, the sweep's own, and each --set.
  std::vector<const Node*> layers_;
  const ReadContext* context_;
  Mistakes* mistakes_;
  ProblemTable problems_;
  Sweep sweep_;
};

const Node& parse_set(const std::string& option, Documents& documents, Mistakes& mistakes) {
  const std::size_t equals = option.find('=');
  const std::string origin = "--set " + printable(option, 60);
  if (equals == std::string::npos || equals == 0)
    throw InputError("{}: write it as --set AXIS=V1,V2", origin);
  return documents.parse_option(
      origin, fmt::format("{}: [{}]", option.substr(0, equals), option.substr(equals + 1)), mistakes);
}

}  // namespace

fs::path ReadContext::find_plugin(std::string_view typed, const Location& where) const {
  const auto file_of = [&](const std::string& name) {
    return ask(where, [&] {
      const fs::path moved = relocation(folder / name);
      const bool is_moved_source = moved != folder / name && moved.extension() == ".cu";
      return is_moved_source ? plugins.find(moved, "") : relocation(plugins.find(name, folder));
    });
  };
  std::optional<fs::path> file;
  const std::string meant = mistakes.despite_typo([&] {
    std::string name(trim(typed));
    file = file_of(name);
    return name;
  });
  return file ? *file : file_of(meant);
}

SweepFile read_sweep_file(const std::string& name, std::string_view text, const Strings& sets,
                          const ReadContext& context) {
  SweepFile file;
  Documents documents;
  std::vector<const Node*> overrides;
  Mistakes& mistakes = context.mistakes;
  const Node& root = documents.parse_file(printable(name), text, mistakes);
  for (const std::string& option : sets)
    mistakes.attempt([&] { overrides.push_back(&parse_set(option, documents, mistakes)); });
  const Fields top = sweep_fields(root, true, mistakes);
  if (!root.is(Node::Type::map)) return file;

  Strings descriptions;
  const auto describe = [&](const Fields& fields) {
    if (const Node* given = fields["description"]; given != nullptr && !given->is(Node::Type::empty)) {
      mistakes.attempt(
          [&] { descriptions.emplace_back(trim(given->as_text("text, in quotes if it has ': '"))); });
    }
  };
  const auto read = [&](const Fields& own, const Location& where) {
    mistakes.attempt([&] { file.sweeps.push_back(SweepReader(own, top, overrides, context).read(where)); });
  };
  describe(top);
  if (const Node* sweeps = top["sweeps"]) {
    if (sweeps->items.empty() || sweeps->items.size() > max_sweeps)
      refuse(sweeps->where, "`sweeps` must be a list of 1 to {} sweeps, each after a '-'", max_sweeps);
    for (const Node* each : sweeps->items) {
      const Fields own = sweep_fields(*each, false, mistakes);
      describe(own);
      read(own, each->where);
    }
  } else {
    read({}, root.where);
  }
  file.description = join(descriptions, "\n");
  return file;
}

Strings columns_of(std::span<const Sweep> sweeps) {
  Strings columns;
  for (const Sweep& sweep : sweeps) {
    for (const Parameter& parameter : sweep.plugin.parameters) {
      if (parameter.kind != Kind::define) add_missing(columns, {parameter.column()});
    }
    for (const AxisGroup& group : sweep.axes.groups) {
      for (const Axis& axis : group) add_missing(columns, {axis.type.column});
    }
    for (const Rule& rule : sweep.rules) add_missing(columns, rule.columns);
  }
  return identity_columns(columns);
}

}  // namespace warpsweep
