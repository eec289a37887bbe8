// The options that several commands share.
#pragma once

#include "cli/options.hpp"
#include "run/loop.hpp"

namespace warpsweep {

void declare_plugin_path(Options& options, SweepOptions& sweep);
void declare_sweep_options(Options& options, SweepOptions& sweep);
void declare_shard(Options& options, SweepOptions& sweep);
void declare_output(Options& options, std::optional<std::string>& output);
// The options of both `run` and `warpsweep-slurm submit`.
void declare_run_options(Options& options, SweepOptions& sweep, RunOptions& run,
                         std::optional<std::string>& output);

// What the metadata says of how a run was asked for. It reads the sweep file.
RunRecord record_of(const fs::path& sweep_file, Strings command, const Strings& words);
// The output that was typed, or else the default one.
fs::path output_of(const std::optional<std::string>& typed, const RunRecord& record);

bool is_sweep_file(const fs::path& path);  // By its ending.
// The same names, with each sweep file replaced by its default output. Throws InputError if that is not
// there.
Strings results_files(const Strings& names);

}  // namespace warpsweep
