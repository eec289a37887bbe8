// Cuts the points of a sweep that have no row into tasks, and queues them.
#pragma once

#include "run/loop.hpp"
#include "slurm/requests.hpp"
#include "slurm/submission.hpp"

namespace warpsweep {

struct SubmitOptions {
  SweepOptions sweep;
  RunOptions run{.resume = {.any_machine = true}};  // A login node cannot know where a task will run.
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
