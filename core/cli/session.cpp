#include "cli/session.hpp"

#include "cli/console.hpp"
#include "model/error.hpp"
#include "sweep/document.hpp"
#include "sweep/shards.hpp"

namespace warpsweep {

void SweepOptions::declare(Options& options) {
  options.repeated("set", "AXIS=V1,V2", sets, "give an axis these values instead");
  declare_plugin_path(options);
  declare_device(options);
}

void SweepOptions::declare_plugin_path(Options& options) {
  options.repeated("plugin-path", "DIR", plugin_paths, "look for plugins here first");
}

void SweepOptions::declare_device(Options& options) {
  options.value("device", "N|cpu|auto", device,
                "GPU N (default 0), the CPU variants instead, or the GPU if there is one");
}

void SweepOptions::declare_shard(Options& options) {
  options.value("shard", "I/N", shard, "only part I, from 0, of N parts of about equal cost");
}

Session::Session(SweepOptions options)
    : options_(std::move(options)),
      worker_(relay),
      catalog_(options_.plugin_paths, [this](const fs::path& library) { return worker_.describe(library); }),
      builds_([this] { return architecture(); }, say) {
  options_.device = lower(options_.device);
  if (contains({"", "cpu", "auto"}, options_.device)) return;
  gpu_ = parse<int>(options_.device).value_or(-1);
  if (gpu_ < 0)
    throw InputError("--device takes a GPU's number, cpu or auto, not {}", quote(options_.device));
}

const Devices& Session::devices() {
  if (!devices_) devices_ = worker_.devices();
  return *devices_;
}

bool Session::cpu_only() {
  return options_.device == "cpu" || (options_.device == "auto" && devices().gpus.empty());
}

int Session::architecture() {
  const auto index = static_cast<std::size_t>(gpu_);
  return index < devices().gpus.size() ? devices().gpus[index].architecture : 0;
}

Planned Session::plan(const fs::path& file, std::string_view text, bool awkward) {
  PlanOptions options{.sets = options_.sets,
                      .cpu_only = cpu_only(),
                      .gpu_is_missing = cpu_only() && options_.device == "auto",
                      .awkward = awkward};
  if (options_.shard) options.shard = parse_shard(*options_.shard);
  Planned planned = plan_sweep(file, text, options, *this);
  if (cpu_only()) {
    const std::string cause =
        options_.device == "cpu" ? "--device cpu" : fmt::format("no GPU ({})", devices().why_none);
    say(cause + ": the CPU variants run in place of the GPU ones");
  }
  for (const std::string& warning : planned.warnings) say("warning: " + warning);
  return planned;
}

std::optional<Target> Session::target_for(const Plan& plan) {
  bool needs_gpu = false;
  for (std::size_t i = 0; i < plan.size() && !needs_gpu; ++i) needs_gpu = plan.on_gpu(i);
  if (!needs_gpu) return std::nullopt;

  const Devices& found = devices();
  if (found.gpus.empty()) {
    throw MachineError(
        "this sweep needs a GPU, and there is none ({}); --device cpu runs the CPU variants instead",
        found.why_none);
  }
  if (static_cast<std::size_t>(gpu_) >= found.gpus.size()) {
    throw MachineError("there is no GPU {}: this machine has {}, numbered from 0", gpu_, found.gpus.size());
  }
  return Target{gpu_, found.gpus[static_cast<std::size_t>(gpu_)], found.driver, found.toolkit};
}

fs::path Session::find(const std::string& typed, const fs::path& folder) {
  return catalog_.find(typed, folder);
}

Descriptor Session::describe(const PluginSource& source) {
  try {
    return worker_.describe(builds_.library({&source, {}}));
  } catch (const CompileError& error) {
    throw InputError("{} does not compile as it stands, without a sweep's defines:\n{}",
                     source.path.filename().string(), error.what());
  }
}

bool Session::mentions(const PluginSource& source, const std::string& macro) {
  return builds_.mentions(source, macro);
}

std::vector<Resolution> Session::resolve(const PluginSource& source, const fs::path& folder,
                                         std::vector<Values> problems) {
  return worker_.resolve(builds_.library({&source, {}}), folder, std::move(problems));
}

std::string read_sweep_text(const fs::path& file) {
  if (contains({".cu", ".so"}, file.extension().string())) {
    throw InputError("{} is a plugin; give a sweep file, which can be as short as `plugin: {}`",
                     file.string(), file.filename().string());
  }
  return read_file(file,
                   max_file_bytes + 1);  // One byte past the limit is enough for the planner to refuse it.
}

}  // namespace warpsweep
