#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/sweep_options.hpp"
#include "sweep/schema.hpp"

namespace warpsweep {
namespace {

std::string values_of(const Parameter& parameter) {
  if (parameter.kind == Kind::choice) return join(parameter.choices, " | ");
  std::string text(name_of(parameter.kind));
  const bool bounded_above = !parameter.maximum.empty() && parameter.maximum != std::to_string(INT64_MAX);
  if (!parameter.minimum.empty()) text += " from " + parameter.minimum;
  return bounded_above ? text + " to " + parameter.maximum : text;
}

void print_section(const std::vector<Strings>& lines) {
  if (lines.size() == 1) return;
  print("\n");
  print_list(lines, {lines[0][0]});
}

void show(const Descriptor& plugin, const fs::path& path) {
  print("{}: {}\n{}\n", plugin.name, printable(plugin.description), path.string());
  if (!plugin.checks) print("It has no reference, so its rows are `unchecked`.\n");

  std::vector<Strings> lines{{"parameter", "values", "unit", "default", "tunes", "meaning"}};
  for (const Parameter& each : plugin.parameters) {
    const std::string tunes = !each.tuning ? "" : each.variants.empty() ? "all" : join(each.variants);
    lines.push_back({std::string(axis_name(each.column())), values_of(each), each.unit, each.default_value,
                     tunes, each.help});
  }
  print_section(lines);

  lines = {{"buffer", "type", "role", "notes"}};
  for (const Buffer& each : plugin.buffers) {
    Strings notes;
    if (each.tolerance_rule == ToleranceRule::automatic) notes.emplace_back("within the automatic tolerance");
    if (each.tolerance != Tolerance{})
      notes.push_back(
          fmt::format("within {} + {} * |expected|", each.tolerance.absolute, each.tolerance.relative));
    if (each.file) notes.push_back("read from " + plugin.parameters[*each.file->parameter].name);
    if (each.used) notes.push_back("used up to " + plugin.buffers[*each.used].name);
    if (each.group_items != 0 && plugin.divider() != nullptr)
      notes.push_back("divides with " + plugin.divider()->name);
    if (each.resident) notes.emplace_back("always on the device");
    lines.push_back({each.name, each.type_name(), std::string(name_of(each.role)), join(notes)});
  }
  print_section(lines);

  lines = {{"variant", "runs on", "block", "idea"}};
  for (const Variant& each : plugin.variants) {
    const std::string block =
        each.block_dimensions == 0
            ? "chosen by the variant"
            : fmt::format("{}D, default {}", each.block_dimensions, to_string(each.block));
    lines.push_back({each.name, each.on_gpu ? "GPU" : "CPU", each.on_gpu ? block : "", each.help});
  }
  print_section(lines);
}

std::vector<Descriptor> usable_plugins(Catalog& catalog) {
  std::vector<Descriptor> plugins;
  for (const Catalog::Entry& entry : catalog.list()) {
    if (entry.fault.empty()) {
      plugins.push_back(entry.plugin);
    } else {
      say("warning: " + entry.fault);
    }
  }
  return plugins;
}

void list(const std::vector<Descriptor>& plugins) {
  std::vector<Strings> lines{{"plugin", "variants", "job"}};
  for (const Descriptor& each : plugins)
    lines.push_back({each.name, join(names_of(each.variants), " "), each.description});
  print_list(lines, {"plugin"});
}

}  // namespace

ExitStatus plugins_command(const Strings& words) {
  SweepOptions sweep;
  bool schema = false;
  Options options("warpsweep plugins [NAME] [--schema] [OPTIONS]",
                  "Lists the plugins, or shows the parameters, buffers and variants of one.");
  options.flag("schema", schema, "print a JSON Schema of sweep files, for editors");
  declare_plugin_path(options, sweep);
  const Strings names = options.parse(words, 0, 1);

  if (!names.empty() && is_sweep_file(names[0]))
    throw InputError("{0} is a sweep file; `warpsweep plan {0}` shows what it runs", names[0]);
  Session session(sweep, say, relay);
  const fs::path file = names.empty() ? "" : session.catalog.find(names[0], "");
  const std::vector<Descriptor> plugins =
      names.empty() ? usable_plugins(session.catalog) : std::vector{session.describe({{library_code(file)}})};
  if (schema) {
    print_verbatim(sweep_schema(plugins));
  } else if (names.empty()) {
    list(plugins);
  } else {
    show(plugins[0], file);
  }
  return ExitStatus::fine;
}

}  // namespace warpsweep
