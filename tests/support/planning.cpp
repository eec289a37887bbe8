#include "support/planning.hpp"

#include "sweep/declaration.hpp"

namespace warpsweep::test {
namespace {

std::vector<Resolution> resolve_declared(const Sweep& sweep, const std::vector<Values>& problems) {
  std::vector<Resolution> resolutions;
  for (const Values& values : problems) {
    Point problem;
    for (std::size_t i = 0; i < values.size(); ++i)
      problem.cells[sweep.plugin.parameters[i].column()] = values[i];
    Scope scope(sweep.source.declaration, problem, sweep.source.folder);
    ProblemFacts& facts = resolutions.emplace_back().facts;
    for (const DeclaredBuffer& buffer : sweep.source.declaration.buffers)
      facts.bytes += buffer.is_scratch ? 0 : static_cast<double>(scope.length(buffer.name));
  }
  return resolutions;
}

class ToyPlugins final : public Plugins {
 public:
  std::vector<const VariantSyntax*> syntaxes() const override {
    return {&kernel_syntax(), &function_syntax()};
  }
  std::filesystem::path find(const std::string& typed, const std::filesystem::path& /*folder*/) override {
    if (typed != "toy" && typed != "toy.cu") throw UnknownPlugin({"toy"}, typed);
    return typed;
  }
  int multiprocessors() override { return 0; }
  Descriptor describe(const PluginSource& /*source*/) override { return toy_plugin(); }
  bool mentions(const PluginSource& /*source*/, const std::string& macro) override {
    return macro == "TILE" || macro == "Tile";
  }

  bool changes_types(const PluginSource& /*source*/, const std::string& /*macro*/,
                     const Strings& /*values*/) override {
    return false;
  }

  void require_flags(const PluginSource& /*source*/, const std::string& /*flags*/) override {}
  Misuses misuses(const PluginSource& /*source*/) override { return {}; }
  void require_metric(const std::string& /*name*/) override {}

  // Whatever the source, it has only the toy kernels.
  std::vector<Module> modules_of(const PluginSource& source, const DeclaredVariant& variant) override {
    const Descriptor& plugin = source.declaration.plugin;
    Scope scope(source.declaration, default_configuration(plugin, variant.name, default_problem(plugin)),
                source.folder);
    std::vector<Module> modules;
    for (const ModuleSpec& spec : module_specs(variant, scope)) {
      Module& module = modules.emplace_back();
      for (const KernelSpec& kernel : spec.kernels) module.kernels.push_back(toy_kernel(kernel.name));
      for (const std::string& name : symbols_of(source.declaration))
        module.variables.push_back({.name = name, .pointer = "float*"});
    }
    return modules;
  }

  std::vector<Resolution> resolve(const Sweep& sweep, std::vector<Values> problems) override {
    if (sweep.source.library() == nullptr) return resolve_declared(sweep, problems);
    constexpr std::size_t size = 0, n = 1, mode = 3, depth = 6;
    std::vector<Resolution> resolutions;
    for (Values& values : problems) {
      if (values[mode] == "fast") values[depth].clear();
      resolutions.push_back({values,
                             {.bytes = parse<double>(values[size]).value_or(0)},
                             values[n] == "13" ? "n is unlucky" : ""});
    }
    return resolutions;
  }
};

}  // namespace

Module::Kernel toy_kernel(const std::string& name) {
  if (name.starts_with("scale_map"))
    return {.name = name, .parameters = {{"CUtensorMap_st", 128}, {"float*", 8}}};
  if (name.starts_with("scale_job")) {
    return {.name = name,
            .parameters = {{"Job", 24}, {"CUtensorMap_st const*", 8}},
            .members = {{"0.x", {"float const*", 8, 0}},
                        {"0.range", {"int2", 8, 8}},
                        {"0.range.0", {"int", 4, 8}},
                        {"0.range.1", {"int", 4, 12}},
                        {"0.scale", {"double", 8, 16}}}};
  }
  if (!name.starts_with("scale")) throw UnknownName{name, "no such kernel"};
  return {.name = name, .parameters = {{"float const*", 8}, {"float*", 8}, {"int", 4}}};
}

Descriptor toy_plugin() {
  Descriptor plugin;
  plugin.name = "toy";
  plugin.parameters = {
      {.name = "size", .unit = "bytes", .default_value = "1024", .minimum = "1"},
      {.name = "n", .unit = "elements", .default_value = "4"},
      {.name = "alpha", .kind = Kind::real, .default_value = "0.5"},
      {.name = "mode", .kind = Kind::choice, .default_value = "fast", .choices = {"fast", "zero-fill"}},
      {.name = "pattern", .kind = Kind::text},
      {.name = "values", .kind = Kind::list},
      {.name = "depth", .derived = true, .default_value = "1"},
      {.name = "width", .tuning = true, .default_value = "64", .variants = {"tiled"}}};
  for (const char* name : {"tx", "ty", "f", "u", "s"})
    plugin.parameters.push_back({.name = name, .tuning = true, .default_value = "1"});
  plugin.buffers = {{.name = "a", .role = Role::input},
                    {.name = "count", .role = Role::output, .resident = true}};
  plugin.variants = {{.name = "flat", .block_dimensions = 1, .block = {128}},
                     {.name = "tiled", .block_dimensions = 2, .block = {16, 16}},
                     {.name = "library"},
                     {.name = "cpu", .on_gpu = false}};
  return plugin;
}

Planned plan_toy(std::string_view yaml, const PlanOptions& options) {
  ToyPlugins plugins;
  return plan_sweep("s.yaml", yaml, options, plugins);
}

std::string tuning_space() {
  return R"(axes:
  variant: tiled
  block.x: [1, 2, 4, 8, 16, {from: 32, to: 1024, step: 32}]
  block.y: {from: 1, to: 32, times: 2}
  tx: &ten {from: 1, to: 10}
  ty: *ten
  f: *ten
  u: *ten
  s: [0, 1]
require:
  - 32 <= threads <= 1024
  - f % u == 0
  - (block.x*tx + 2*f) * (block.y*ty + 2*f) * (2 + s) * 4 <= 49152
)";
}

}  // namespace warpsweep::test
