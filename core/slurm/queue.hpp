// Works out what a submission's jobs ask of Slurm, and puts them into its queue.
#pragma once

#include "plan/plan.hpp"
#include "slurm/snapshot.hpp"
#include "slurm/submission.hpp"

namespace warpsweep {

// What the user has chosen about the requests to Slurm.
struct SbatchChoices {
  Strings typed;    // Options for sbatch.
  Strings omitted;  // Default requests to leave out, by the names of their options, such as "mem".

  // Throws InputError for an option that a batch sets itself, and for an unknown name.
  static SbatchChoices read(Strings typed, std::string_view omitted);

  // The clusters that the options or the environment name. Without any, jobs go to the local one.
  Strings clusters() const;
};

// A GPU if the plan needs one, cores, and memory for the plan and for merging `rows` rows, except where the
// user's options or SBATCH_* variables decide; then the user's options.
Strings task_options(const Plan& plan, std::size_t rows, const SbatchChoices& choices);
// Memory for the rows, and those of the user's options that say where and for whom a job runs.
Strings merge_options(std::size_t rows, const SbatchChoices& choices);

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
