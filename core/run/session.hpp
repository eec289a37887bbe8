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
class Session {
 public:
  // `relay` gets what plugins print.
  Session(SweepOptions options, Notice notices, Notice relay);

  // Plans a sweep for the chosen device, and passes on its warnings.
  Planned plan(const fs::path& file, std::string_view text, bool awkward = false);
  // Plans it with the code of another tree, and says nothing.
  Plan plan_elsewhere(const fs::path& file, std::string_view text, const Relocation& relocation);

  Descriptor describe(const PluginSource& source);  // What its library says. Throws InputError.

  Notice notice;
  Worker worker;
  Catalog catalog;
  DeviceChoice device;
  Builds builds;

 private:
  SweepOptions options_;
};

std::unique_ptr<Plugins> plugins_of(Session& session);
std::string read_sweep_text(const fs::path& file);

}  // namespace warpsweep
