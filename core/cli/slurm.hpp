// The commands of warpsweep-slurm, and what they share.
#pragma once

#include "batch/submission.hpp"
#include "model/error.hpp"
#include "model/row.hpp"

namespace warpsweep {

ExitStatus submit_command(const Strings& words);
ExitStatus status_command(const Strings& words);
ExitStatus cancel_command(const Strings& words);
// What the jobs run. Each takes the output and the submission's name.
ExitStatus task_job(const Strings& words);
ExitStatus merge_job(const Strings& words);

// The output's rows with those of the parts, as they are now.
Rows rows_so_far(const fs::path& output, const std::optional<Submission>& submission);
// Moves the rows of tasks that have ended into the output.
void merge_parts(const Submission& submission);
// Says what the output holds, and returns what `run` would.
ExitStatus conclude(const Submission& submission);
// Waits for the jobs, and merges what the merge job could not.
void await(const Submission& submission);

}  // namespace warpsweep
