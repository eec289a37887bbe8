// Works out what a submission's jobs ask of Slurm.
#pragma once

#include "plan/plan.hpp"

namespace warpsweep {

// What the user has chosen about the requests to Slurm.
struct SbatchChoices {
  static inline const Strings default_requests{"gres", "cpus-per-task", "mem", "requeue", "signal"};

  Strings typed;    // Options for sbatch.
  Strings omitted;  // The default requests to leave out.

  // Throws InputError for an option that a batch sets itself, and for an unknown name.
  static SbatchChoices read(Strings typed, std::string_view omitted);

  // The clusters that the options or the environment name. Without any, jobs go to the local one.
  Strings clusters() const;
  // The options and the SBATCH_* variables, but for those that cannot send a job to other hardware.
  Strings placing() const;
};

// A GPU if the plan needs one, cores, and memory for the plan and for merging `rows` rows, except where the
// user's options or SBATCH_* variables decide; then the user's options.
Strings task_options(const Plan& plan, std::size_t rows, const SbatchChoices& choices);
// Memory for the rows, and those of the user's options that say where and for whom a job runs.
Strings merge_options(std::size_t rows, const SbatchChoices& choices);

}  // namespace warpsweep
