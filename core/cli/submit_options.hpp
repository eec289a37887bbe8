#pragma once

#include "cli/run_flags.hpp"

namespace warpsweep {

struct SubmitOptions : RunFlags {
  fs::path file;
  std::size_t shards = 0;
  std::optional<std::size_t> at_once;
  std::optional<std::string> setup;
  Strings sbatch, command;
  bool wait = false, dry_run = false;
};

// Nothing if the words only ask for help.
std::optional<SubmitOptions> read_submit_options(const Strings& words);

}  // namespace warpsweep
