#include "sweep/reader.hpp"

#include <algorithm>
#include <map>

#include "model/data_types.hpp"
#include "model/error.hpp"
#include "sweep/chunks_axis.hpp"
#include "sweep/declaration.hpp"
#include "sweep/options.hpp"

namespace warpsweep {
namespace {

const Strings sweep_keys{"description", "plugin", "axes",   "zip",     "require",
                         "exclude",     "sample", "search", "measure", "compile"};
constexpr std::size_t max_sweeps = 1000;

Fields sweep_fields(const Node& node, bool is_root, Mistakes& mistakes) {
  Strings keys = sweep_keys;
  if (is_root) keys.emplace_back("sweeps");
  const auto name_of = [&](const Node& key) -> std::string {
    if (key.text.starts_with("x-")) return "";  // A place for anchors.
    if (find_name({"variant", "size", "block", "memory", "chunks", "cache", "seed"}, key.text)) {
      refuse(key.where, "{} is an axis; indent it under `axes:`", quote(key.text));
    }
    if (find_name(names_of(setting_table), key.text))
      refuse(key.where, "{} belongs under `measure:`", quote(key.text));
    if (find_name(declaration_keys, key.text))
      refuse(key.where, "{} belongs under `plugin:`", quote(key.text));
    return choose(keys, key, "key");
  };
  return {&node, "a sweep", name_of, mistakes};
}

// A block is given by `block` or by its parts, so either form replaces the other.
Fields override_axes(const Fields& newer, Fields older) {
  for (const std::string& part : block_columns) {
    if (newer["block"] != nullptr) older.erase(part);
    if (newer[part] != nullptr) older.erase("block");
  }
  return newer.over(older);
}

std::string another_type(const std::string& name) {
  const Element element = find_data_type(name)->element;
  if (is_floating(element)) return element == Element::f32 ? "double" : "float";
  return element == Element::i32 ? "long" : "int";
}

class SweepReader {
 public:
  SweepReader(const Fields& own, const Fields& defaults, const ReadContext& context)
      : own_(&own),
        defaults_(&defaults),
        fields_(own.over(defaults)),
        context_(&context),
        mistakes_(&context.mistakes),
        values_(context.axis_reader()) {}

  SweepDefinition read(const Location& where, const Sweep* known) {
    sweep_.start = sweep_.where = where;
    sweep_.sweep.settings = read_settings(nested("measure", names_of(setting_table)),
                                          known == nullptr ? context_->plugins : nullptr, *mistakes_);
    mistakes_->attempt([&] { read_sample_or_search(); });
    if (known != nullptr) {
      sweep_.sweep = *known;
    } else {
      read_plugin();
    }

    const Fields axes = gather_axes(AxisTypes(sweep_.sweep.plugin));
    if (known == nullptr) note_type_defines(axes);
    const AxisTypes types(sweep_.sweep.plugin);
    for (const Field& field : axes.all()) mistakes_->attempt([&] { read_axis(field, types); });
    if (fields_["zip"] != nullptr) mistakes_->attempt([&] { read_zips(*fields_["zip"], types); });
    order_groups(types);
    read_rules(types, names_of(axes.all()));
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
    sweep_.sweep.search = read_search(*search->value, sweep_.sweep.settings, *mistakes_);
  }

  void read_plugin() {
    const Node* plugin = fields_["plugin"];
    if (plugin == nullptr) refuse(sweep_.where, "no plugin is named; add `plugin: NAME`");
    PluginSource& source = sweep_.sweep.source;
    source.folder = context_->folder;
    const Fields compile = nested("compile", compile_keys);
    read_compile(compile, source);
    if (plugin->is(Node::Type::map))
      return read_declaration(*plugin, typed_axis_names(), *context_, sweep_.sweep);

    const std::string typed(trim(plugin->as_text("a plugin's name or path, or a mapping that declares one")));
    source.path = ask(plugin->where, [&] { return context_->plugins->find(typed, context_->folder); });
    if (!compile.all().empty() && !source.is_compiled_on_demand())
      refuse(compile.all()[0].key->where,
             "`compile` is for a plugin that is a .cu file, or is declared here");
    sweep_.sweep.plugin = ask(plugin->where, [&] { return context_->plugins->describe(source); });
  }

  std::vector<const Node*> axis_layers() const {
    std::vector<const Node*> layers{(*defaults_)["axes"], (*own_)["axes"]};
    layers.insert(layers.end(), context_->overrides.begin(), context_->overrides.end());
    return layers;
  }

  Strings typed_axis_names() const {
    Strings names;
    for (const Node* layer : axis_layers()) {
      for (std::size_t i = 0; layer != nullptr && i < layer->entries.size(); ++i)
        names.emplace_back(trim(layer->entries[i].key->text));
    }
    return names;
  }

  // A define that changes the type of a buffer changes the problem, whether or not the plugin says so.
  void note_type_defines(const Fields& axes) {
    Sweep& sweep = sweep_.sweep;
    for (const Field& field : axes.all()) {
      if (!define_prefix.starts(field.name) || sweep.source.declared || !sweep.source.has_cu_plugin())
        continue;
      Strings types;
      for (const Node* value : field.value->as_list()) {
        if (find_data_type(trim(value->text)) != nullptr) types.emplace_back(trim(value->text));
      }
      // A single type may be the source's default, which changes nothing, so a second one is tried beside it.
      if (types.size() == 1) types.push_back(another_type(types[0]));
      const std::string macro(define_prefix.remove_from(field.name));
      if (types.empty() || !context_->plugins->changes_types(sweep.source, macro, types)) continue;
      Parameter* known = find_named(sweep.plugin.parameters, macro);
      (known != nullptr && known->kind == Kind::define ? *known : sweep.plugin.parameters.emplace_back()) = {
          .name = macro, .kind = Kind::define, .sets_types = true};
    }
  }

  Fields gather_axes(const AxisTypes& types) {
    Fields axes;
    if (fields_["axes"] != nullptr) sweep_.where = fields_.find("axes")->key->where;
    for (const Node* layer : axis_layers())
      axes = override_axes(axis_fields(layer, "`axes`", types, *mistakes_), axes);
    for (const std::string& part : block_columns) {
      const Field* field = axes.find(part);
      sweep_.has_block_parts = sweep_.has_block_parts || field != nullptr;
      if (field != nullptr && axes["block"] != nullptr)
        mistakes_->add(
            {field->key->where, "give either `block` or its parts `block.x`, `block.y`, `block.z`"});
    }
    return axes;
  }

  void read_axis(const Field& field, const AxisTypes& types) {
    const Location& where = field.key->where;
    const AxisType type = types.named(field.name, where);
    if (type.kind == Kind::define && context_->known.empty()) {
      const PluginSource& source = sweep_.sweep.source;
      const std::string macro = std::string(define_prefix.remove_from(type.name));
      if (!source.is_compiled_on_demand()) refuse(where, "{} needs a plugin that is a .cu file", type.name);
      if (!ask(where, [&] { return context_->plugins->mentions(source, macro); })) {
        refuse(where,
               "{} never mentions {}, so it would change nothing; the names of macros are case-sensitive",
               source.main_file().filename().string(), quote(macro));
      }
    }
    group_of_[type.name] = given_.size();
    given_.push_back(values_.read(type, *field.value));
  }

  void read_zips(const Node& zips, const AxisTypes& types) {
    const bool flat = !zips.items.empty() && zips.items[0]->is(Node::Type::text);
    for (const Node* zip : flat ? std::vector{&zips} : zips.as_list()) {
      if (zip->items.size() < 2) refuse(zip->where, "a zip is a list of two or more axes, as in [[m, n]]");
      std::optional<std::size_t> first;
      for (const Node* item : zip->items) {
        const std::string name = types.named(trim(item->as_text("an axis")), item->where).name;
        if (!group_of_.contains(name))
          refuse(item->where, "{} is zipped, but has no values under `axes`", name);
        if (contains(zipped_, name))
          refuse(item->where, "{} is zipped twice; put all that move with it in one list", name);
        zipped_.push_back(name);
        if (!first) first = group_of_[name];
        if (*first != group_of_[name]) join_groups(*first, name, item->where);
      }
    }
  }

  void join_groups(std::size_t target, const std::string& name, const Location& where) {
    AxisGroup& into = given_[target];
    AxisGroup& from = given_[group_of_[name]];
    if (from[0].values.size() != into[0].values.size()) {
      refuse(where, "zipped axes need equally many values, but {} has {} and {} has {}", into[0].type.name,
             into[0].values.size(), name, from[0].values.size());
    }
    into.insert(into.end(), from.begin(), from.end());
    from.clear();
    group_of_[name] = target;
  }

  // In the plugin's order and not the file's, so that moving a key changes no plan and no sample.
  void order_groups(const AxisTypes& types) {
    std::vector<AxisType> order = types.all();
    for (const auto& each : group_of_) {
      if (!contains(names_of(order), each.first)) order.push_back(types.named(each.first, sweep_.where));
    }
    const auto rank = [](const AxisType& type) {
      return !type.tuning ? 0 : type.name.starts_with("memory") ? 1 : type.kind == Kind::define ? 2 : 3;
    };
    std::ranges::stable_sort(order, {}, rank);
    for (const AxisType& type : order) {
      if (const auto found = group_of_.find(type.name); found != group_of_.end()) {
        if (!given_[found->second].empty()) sweep_.groups.push_back(std::exchange(given_[found->second], {}));
        continue;
      }
      const bool is_part = contains(block_columns, type.name);
      if (type.name == "block" && !sweep_.has_block_parts)
        sweep_.groups.push_back(values_.default_block(sweep_.where));
      if (type.name == "block" || (is_part && !sweep_.has_block_parts) || type.kind == Kind::define ||
          memory_prefix.starts(type.name) || type.column == chunks_column)
        continue;
      mistakes_->attempt([&] { sweep_.groups.push_back({values_.default_axis(type, sweep_.where)}); });
    }
  }

  void read_rules(const AxisTypes& types, const Strings& given) {
    sweep_.rules.push_back(block_fits_variant(sweep_.sweep.plugin, types));
    for (const char* key : {"require", "exclude"}) {
      if (fields_[key] == nullptr) continue;
      for (const Node* node : fields_[key]->as_list()) {
        mistakes_->attempt([&] {
          sweep_.rules.push_back(std::string_view(key) == "require"
                                     ? read_require(*node, types, given)
                                     : read_exclude(*node, types, given, values_, *mistakes_));
        });
      }
    }
  }

  const Fields* own_;
  const Fields* defaults_;
  Fields fields_;
  const ReadContext* context_;
  Mistakes* mistakes_;
  AxisReader values_;
  SweepDefinition sweep_;
  std::vector<AxisGroup> given_;
  Strings zipped_;
  std::map<std::string, std::size_t> group_of_;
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

SweepFile read_sweep_file(const SweepText& given, Documents& documents, ReadContext context) {
  SweepFile file;
  Mistakes& mistakes = context.mistakes;
  const Node& root = documents.parse_file(printable(given.file), given.text, mistakes);
  for (const std::string& option : given.sets)
    mistakes.attempt([&] { context.overrides.push_back(&parse_set(option, documents, mistakes)); });
  const Fields top = sweep_fields(root, true, mistakes);
  if (!root.is(Node::Type::map)) return file;

  Strings descriptions;
  const auto describe = [&](const Fields& fields) {
    if (const Node* text = fields["description"]; text != nullptr && !text->is(Node::Type::empty)) {
      mistakes.attempt(
          [&] { descriptions.emplace_back(trim(text->as_text("text, in quotes if it has ': '"))); });
    }
  };
  const auto read = [&](const Fields& own, const Location& where) {
    const Sweep* known = context.known.empty() ? nullptr : &context.known[file.sweeps.size()];
    mistakes.attempt([&] { file.sweeps.push_back(SweepReader(own, top, context).read(where, known)); });
  };
  describe(top);
  if (const Node* sweeps = top["sweeps"]) {
    if (sweeps->items.empty() || sweeps->items.size() > max_sweeps) {
      refuse(sweeps->where, "`sweeps` must be a list of 1 to {} sweeps, each after a '-'", max_sweeps);
    }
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

std::vector<SweepDefinition> read_again(const Plan& plan, const SweepText& given, Documents& documents,
                                        Mistakes& mistakes) {
  Strings warnings;
  const ReadContext context{
      plan.sweeps[0].source.folder, {}, nullptr, *plan.pool, mistakes, warnings, plan.sweeps};
  std::vector<SweepDefinition> sweeps = read_sweep_file(given, documents, context).sweeps;
  for (SweepDefinition& sweep : sweeps) {
    // A mistake may have left an axis without values.
    std::erase_if(sweep.groups, [](const AxisGroup& group) { return group[0].values.size() == 0; });
    if (group_with(sweep, "memory") != nullptr)
      mistakes.attempt([&] { tie_chunks_to_memory(sweep, *plan.pool); });
  }
  return sweeps;
}

Strings columns_of(std::span<const SweepDefinition> sweeps) {
  Strings columns;
  for (const SweepDefinition& sweep : sweeps) {
    for (const Parameter& parameter : sweep.sweep.plugin.parameters) {
      if (parameter.kind != Kind::define) add_missing(columns, {parameter.column()});
    }
    for (const AxisGroup& group : sweep.groups) {
      for (const Axis& axis : group) add_missing(columns, {axis.type.column});
    }
    for (const Rule& rule : sweep.rules) add_missing(columns, rule.columns);
  }
  return identity_columns(columns);
}

}  // namespace warpsweep
