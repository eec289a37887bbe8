#pragma once

#include <optional>
#include <string>

#include "catalog/catalog.hpp"
#include "cli/options.hpp"
#include "run/stamps.hpp"
#include "run/worker.hpp"
#include "sweep/planner.hpp"

namespace warpsweep {

// The options that `run` and `plan` share.
struct SweepOptions {
  Strings sets, plugin_paths;
  std::string device;
  std::optional<std::string> shard;

  void declare(Options& options);
  void declare_plugin_path(Options& options);
  void declare_device(Options& options);
  void declare_shard(Options& options);
};

// What a command needs to reach plugins and devices: a worker, the catalog, and the builds.
class Session final : public Plugins {
 public:
  explicit Session(SweepOptions options);

  // Plans a sweep for the chosen device, and says the warnings.
  Planned plan(const fs::path& file, std::string_view text, bool awkward = false);
  // The GPU that a plan runs on, if it needs one. Throws MachineError if that is missing.
  std::optional<Target> target_for(const Plan& plan);

  Worker& worker() { return worker_; }
  Catalog& catalog() { return catalog_; }
  Builds& builds() { return builds_; }

  fs::path find(const std::string& typed, const fs::path& folder) override;
  Descriptor describe(const PluginSource& source) override;
  bool mentions(const PluginSource& source, const std::string& macro) override;
  std::vector<Resolution> resolve(const PluginSource& source, const fs::path& folder,
                                  std::vector<Values> problems) override;

 private:
  const Devices& devices();
  bool cpu_only();
  int architecture();

  SweepOptions options_;
  int gpu_ = 0;
  Worker worker_;
  Catalog catalog_;
  Builds builds_;
  std::optional<Devices> devices_;
};

std::string read_sweep_text(const fs::path& file);

}  // namespace warpsweep
