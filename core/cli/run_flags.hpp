#pragma once

#include <optional>
#include <string>

#include "cli/session.hpp"

namespace warpsweep {

// The options that `run` and `warpsweep-slurm submit` share.
struct RunFlags {
  SweepOptions sweep;
  std::optional<std::string> output;
  std::string save_buffers;
  bool fresh = false, retry_failed = false, fail_fast = false, quiet = false;

  void declare(Options& options);
  fs::path output_for(const fs::path& sweep_file, const std::optional<Shard>& shard = {}) const;
};

}  // namespace warpsweep
