// Puts a submission's jobs into Slurm's queue.
#pragma once

#include "slurm/snapshot.hpp"
#include "slurm/submission.hpp"

namespace warpsweep {

struct JobRequest {
  Strings task_options, merge_options;  // For sbatch.
  std::optional<std::size_t> at_once;
  fs::path setup;
};

inline Snapshot snapshot_of(const Submission& submission) { return Snapshot(submission.folder() / "files"); }

Strings array_sbatch(const Submission& submission, const JobRequest& request);
Strings merge_sbatch(const Submission& submission, const Strings& options, const fs::path& setup);

// Sets the submission's jobs. The batch can do without a merge job, so one that Slurm refuses is left out.
void queue(Submission& submission, const JobRequest& request, const Notice& notice);
// Cancels whatever Slurm has accepted of a submission that failed, even a job whose id sbatch never gave.
void withdraw_jobs(const Submission& submission, const Strings& clusters);

}  // namespace warpsweep
