// Cuts the points of a sweep that have no row into tasks, and queues them.
//
// A login node cannot see the model of GPU or CPU that a task will get. So it reuses only the rows of the
// models that earlier tasks ran on at the same destination, which is the cluster with the options that choose
// hardware. Any other row is handed to its point's task, which reuses it if it runs on that row's model.
#pragma once

#include "run/loop.hpp"
#include "slurm/requests.hpp"
#include "slurm/submission.hpp"

namespace warpsweep {

struct SubmitOptions {
  SweepOptions sweep;
  RunOptions run;
  std::size_t shards = 0;
  std::optional<std::size_t> at_once;
  std::optional<std::string> setup;
  SbatchChoices sbatch;
};

// If this throws, nothing is queued and the output is as it was.
Submission submit(const SubmitOptions& options, Session& session);
// The sbatch commands that submit() would run, as lines for a shell.
std::string dry_run(const SubmitOptions& options, Session& session);

}  // namespace warpsweep
