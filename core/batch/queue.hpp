// Puts a submission's jobs into Slurm's queue.
#pragma once

#include <optional>

#include "batch/snapshot.hpp"
#include "batch/submission.hpp"

namespace warpsweep {

struct JobRequest {
  Strings task_options, merge_options;  // For sbatch.
  std::optional<std::size_t> at_once;
  fs::path setup;
};

Snapshot snapshot_of(const Submission& submission);

Strings array_sbatch(const Submission& submission, const JobRequest& request);
Strings merge_sbatch(const Submission& submission, const Strings& options);

// Sets the submission's jobs. If it throws, neither is queued.
void queue(Submission& submission, const JobRequest& request, const Notice& notice);

}  // namespace warpsweep
