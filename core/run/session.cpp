#include "run/session.hpp"

#include "plan/shards.hpp"
#include "run/kinds.hpp"

namespace warpsweep {
namespace {

std::string advice_on_plain_kernels(const fs::path& source) {
  return fmt::format(
      "for plain kernels, `warpsweep new NAME --from {}` drafts a sweep file that declares them",
      short_path(source));
}

}  // namespace

Session::Session(SweepOptions options, Notice notices, Notice relay)
    : notice(std::move(notices)),
      worker(std::move(relay)),
      catalog(options.plugin_paths, [this](const fs::path& library) { return worker.describe(library); }),
      device(options.device, worker),
      builds(
          open_code, [this] { return device.gpu(); }, notice),
      options_(std::move(options)) {
  worker.fork_from(builds.python());
}

Planned Session::plan(const fs::path& file, std::string_view text, bool awkward) {
  PlanOptions options{options_.sets, device.cpu_only(), device.gpu_is_missing(), awkward};
  if (options_.shard) options.shard = parse_shard(*options_.shard);
  Planned planned = plan_sweep(file, text, options, *plugins_of(*this));
  if (options.cpu_only) notice(device.why_cpu_only() + ": the CPU variants run in place of the GPU ones");
  for (const std::string& warning : planned.warnings) notice("warning: " + warning);
  return planned;
}

Plan Session::plan_elsewhere(const fs::path& file, std::string_view text, const Relocation& relocation) {
  const PlanOptions options{.sets = options_.sets,
                            .cpu_only = device.cpu_only(),
                            .gpu_is_missing = device.gpu_is_missing(),
                            .relocation = relocation};
  return plan_sweep(file, text, options, *plugins_of(*this)).plan;
}

Descriptor Session::describe(const PluginSource& source) {
  const fs::path& file = source.library()->file;
  try {
    Descriptor plugin = worker.describe(builds.library({&source, {}}));
    // This hashes it now, while the file is still the one that the worker has loaded.
    builds.require_unchanged(source);
    return plugin;
  } catch (const CompileError& error) {
    throw InputError("{} does not compile as it stands, without a sweep's defines:\n{}",
                     file.filename().string(), error.what());
  } catch (const InputError&) {
    if (source.defined_code() != source.library() || builds.mentions(source, "WARPSWEEP_PLUGIN") ||
        builds.mentions(source, "warpsweep_entry"))
      throw;
    throw InputError("{} has no WARPSWEEP_PLUGIN; {}", file.filename().string(),
                     advice_on_plain_kernels(file));
  }
}

std::string read_sweep_text(const fs::path& file) {
  if (contains({".cu", ".so"}, file.extension().string()))
    throw InputError(
        "{} is code; give a sweep file. For a plugin, the sweep file can be as short as `plugin: {}`{}",
        file.string(), file.filename().string(),
        file.extension() == ".cu" ? "; " + advice_on_plain_kernels(file) : "");
  // One byte past the limit is enough for the planner to refuse the file.
  return read_file(file, max_file_bytes + 1);
}

}  // namespace warpsweep
