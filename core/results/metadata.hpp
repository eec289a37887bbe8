// OUT.meta.json: how each run of a results file came about.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/machine.hpp"
#include "model/shard.hpp"
#include "model/text.hpp"
#include "system/files.hpp"

namespace warpsweep {

struct RunRecord {
  std::string id;
  std::string sweep_file, sweep_text, description;
  Names command;
  std::string started, ended;  // `ended` is empty while it runs, and if it was killed.
  std::optional<Device> gpu;
  std::string driver, toolkit;
  Ceilings ceilings;
  std::optional<Shard> shard;
};

// Throws InputError if a later warpsweep wrote this output, in a format that this one would damage.
void require_known_format(const fs::path& output);

// Adds the run, or brings its entry up to date. Metadata that cannot be read is first kept in the history.
void record_run(const fs::path& output, const RunRecord& run);
// Adds the runs of other results files. Returns those whose metadata is there, but cannot be read.
std::vector<fs::path> join_metadata(const fs::path& output, std::span<const fs::path> parts);

// The earliest shard that a file's runs have measured, of the plan that its latest run had.
std::optional<Shard> recorded_shard(const fs::path& output);

}  // namespace warpsweep
