#include "run/session.hpp"

#include "sweep/document.hpp"
#include "sweep/shards.hpp"

namespace warpsweep {

Session::Session(SweepOptions options, Notice notices, Notice relay)
    : notice(std::move(notices)),
      worker(std::move(relay)),
      catalog(options.plugin_paths, [this](const fs::path& library) { return worker.describe(library); }),
      device(options.device, worker),
      builds([this] { return device.architecture(); }, notice),
      options_(std::move(options)) {}

Planned Session::plan(const fs::path& file, std::string_view text, bool awkward) {
  PlanOptions options{options_.sets, device.cpu_only(), device.gpu_is_missing(), awkward};
  if (options_.shard) options.shard = parse_shard(*options_.shard);
  Planned planned = plan_sweep(file, text, options, *this);
  if (options.cpu_only) notice(device.why_cpu_only() + ": the CPU variants run in place of the GPU ones");
  for (const std::string& warning : planned.warnings) notice("warning: " + warning);
  return planned;
}

Descriptor Session::describe(const PluginSource& source) {
  try {
    Descriptor plugin = worker.describe(builds.library({&source, {}}));
    builds.hash({&source, {}});  // Now, while the file is still the one that the worker has loaded.
    return plugin;
  } catch (const CompileError& error) {
    throw InputError("{} does not compile as it stands, without a sweep's defines:\n{}",
                     source.path.filename().string(), error.what());
  }
}

std::vector<Resolution> Session::resolve(const PluginSource& source, std::vector<Values> problems) {
  return worker.resolve(builds.library({&source, {}}), source.folder, std::move(problems));
}

std::string read_sweep_text(const fs::path& file) {
  if (contains({".cu", ".so"}, file.extension().string())) {
    throw InputError("{} is a plugin; give a sweep file, which can be as short as `plugin: {}`",
                     file.string(), file.filename().string());
  }
  // One byte past the limit is enough for the planner to refuse the file.
  return read_file(file, max_file_bytes + 1);
}

}  // namespace warpsweep
