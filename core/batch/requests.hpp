// What a batch asks of Slurm: sbatch's options for the tasks and for the merge job.
#pragma once

#include <cstddef>

#include "model/plan.hpp"

namespace warpsweep {

// Throws InputError for those of the user's sbatch options that a batch sets itself.
void check_sbatch_options(const Strings& typed);

// One GPU, and cores and memory for the plan, except where the user's options or SBATCH_* variables decide;
// then the user's options.
Strings task_options(const Plan& plan, const Strings& typed);
// Memory for the rows, and those of the user's options that say where and for whom a job runs.
Strings merge_options(std::size_t rows, const Strings& typed);

}  // namespace warpsweep
