// OUT.meta.json: how each run of a results file came about.
#pragma once

#include "model/machine.hpp"
#include "model/point.hpp"
#include "system/files.hpp"

namespace warpsweep {

struct RunRecord {
  std::string id;
  std::string sweep_file, sweep_text, description;
  Strings command;
  std::string started, ended;                    // `ended` is empty while it runs, and if it was killed.
  Target target;                                 // Its GPU has no name if the run needs no GPU.
  std::map<std::string, std::string> compilers;  // For each plugin that the run compiled.
  std::map<std::string, std::size_t> builds_equal_to_nvcc;  // For each plugin that NVRTC compiled.
  Ceilings ceilings;
  std::optional<Shard> shard;
  std::size_t reused = 0;  // Points that had a row already.
};

// Throws InputError if a later warpsweep wrote this output, in a format that this one would damage.
void require_known_format(const fs::path& output);

// Adds the run, or brings its entry up to date. Metadata that cannot be read is first kept in the history.
void record_run(const fs::path& output, const RunRecord& run);
// Adds the runs of other results files. Returns those whose metadata is there, but cannot be read.
std::vector<fs::path> join_metadata(const fs::path& output, std::span<const fs::path> parts);

// As a JSON array, which is empty if the metadata is missing or cannot be read.
std::string recorded_runs(const fs::path& output);
// The UUID of the GPU of each run that had one.
Cells recorded_gpus(const fs::path& output);
// The latest run of each shard of the latest plan. Only `id`, `shard` and `reused` are read.
std::vector<RunRecord> recorded_shards(const fs::path& output);

}  // namespace warpsweep
