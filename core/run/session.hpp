#pragma once

#include "compile/builds.hpp"
#include "plan/planner.hpp"
#include "run/catalog.hpp"
#include "run/device_choice.hpp"

namespace warpsweep {

// The options of the commands that plan a sweep.
struct SweepOptions {
  Strings sets, plugin_paths;
  std::string device;
  std::optional<std::string> shard;
};

// How a command reaches its plugins: the catalog finds them, the builds compile them, and the worker runs
// them.
class Session final : public Plugins {
 public:
  // `relay` gets what plugins print.
  Session(SweepOptions options, Notice notices, Notice relay);

  // Plans a sweep for the chosen device, and passes on its warnings.
  Planned plan(const fs::path& file, std::string_view text, bool awkward = false);

  fs::path find(const std::string& typed, const fs::path& folder) override {
    return catalog.find(typed, folder);
  }
  Descriptor describe(const PluginSource& source) override;
  bool mentions(const PluginSource& source, const std::string& macro) override {
    return builds.mentions(source, macro);
  }
  bool changes_types(const PluginSource& source, const std::string& macro, const Strings& values) override;
  std::vector<Module> modules_of(const PluginSource& source, const DeclaredVariant& variant) override;
  std::vector<Resolution> resolve(const Sweep& sweep, std::vector<Values> problems) override;
  void require_metric(const std::string& name) override { worker.require_metric(name); }

  Notice notice;
  Worker worker;
  Catalog catalog;
  DeviceChoice device;
  Builds builds;

 private:
  SweepOptions options_;
};

std::string read_sweep_text(const fs::path& file);

}  // namespace warpsweep
