#include "cli/sweep_options.hpp"

#include "record/sweep_writer.hpp"

namespace warpsweep {
namespace {

// Every recording's sweep file is sweep.yaml, so a recording's results are named after its folder.
fs::path name_of_results(const fs::path& sweep_file) {
  const fs::path folder = fs::absolute(sweep_file).parent_path();
  const bool is_recording = sweep_file.filename() == recorded_sweep && is_file(folder / recorded_cubin);
  return is_recording ? fs::canonical(folder).filename() : sweep_file.stem();
}

}  // namespace

void declare_plugin_path(Options& options, SweepOptions& sweep) {
  options.repeated("plugin-path", "DIR", sweep.plugin_paths, "look for plugins here first");
}

void declare_sweep_options(Options& options, SweepOptions& sweep) {
  options.repeated("set", "AXIS=V1,V2", sweep.sets, "give an axis these values instead");
  declare_plugin_path(options, sweep);
  options.value(
      "device", "N|cpu|auto", sweep.device,
      fmt::format("the GPU that the sweep is for (default {}); cpu takes the CPU variants instead; auto "
                  "takes a GPU if there is one, and otherwise the CPU",
                  sweep.device.empty() ? "0" : sweep.device));
}

void declare_shard(Options& options, SweepOptions& sweep) {
  options.value("shard", "I/N", sweep.shard,
                "split the sweep into N parts of about equal run time, and use only part I (the first is 0)");
}

void declare_output(Options& options, std::optional<std::string>& output) {
  options.value(
      "output,o", "OUT.csv", output,
      "the results file (default results/<sweep's stem>.csv, or results/DIR.csv for a recording in DIR)");
}

void declare_run_options(Options& options, SweepOptions& sweep, RunOptions& run,
                         std::optional<std::string>& output) {
  declare_output(options, output);
  declare_sweep_options(options, sweep);
  options.flag("fresh", run.resume.fresh, "start empty; the old file goes to OUT.history");
  options.flag("retry-failed", run.resume.retry_failed, "measure again the points whose rows have no time");
  options.flag("retry-doubtful", run.resume.retry_doubtful,
               "measure again the rows that are throttled, shared-gpu or busy-host");
  options.flag("fail-fast", run.fail_fast, "stop at the first wrong, failed or timed-out point");
  options.flag("quiet,q", run.quiet, "show only trouble");
  options.value("save-buffers", "DIR", run.save_buffers,
                "write each point's inputs and outputs as DIR/<point>/<buffer>.npy");
}

RunRecord record_of(const fs::path& sweep_file, Strings command, const Strings& words) {
  append(command, words);
  return {.sweep_file = sweep_file, .sweep_text = read_sweep_text(sweep_file), .command = command};
}

fs::path output_of(const std::optional<std::string>& typed, const RunRecord& record) {
  if (typed && typed->empty()) throw InputError("-o is given an empty name");
  if (typed) return *typed;
  const std::string part =
      record.shard ? fmt::format(".shard-{}-of-{}", record.shard->index, record.shard->count) : "";
  return "results" / name_of_results(record.sweep_file) += part + ".csv";
}

bool is_sweep_file(const fs::path& path) {
  return contains({".yaml", ".yml"}, lower(path.extension().string()));
}

Strings results_files(const Strings& names) {
  Cells sweeps;  // By their results files.
  return each_of(names, [&](const std::string& name) {
    if (!is_sweep_file(name)) return name;
    std::string results = output_of(std::nullopt, record_of(name, {}, {}));
    if (const std::string& first = sweeps.emplace(results, name).first->second; !fs::equivalent(first, name))
      throw InputError("{} and {} both stand for {}; name their results files instead", first, name, results);
    if (!fs::exists(results))
      throw InputError("there is no {}; run {} first, or name its results file instead", results, name);
    return results;
  });
}

}  // namespace warpsweep
