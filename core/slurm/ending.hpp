// How a batch comes to its one results file. Each task writes a part, and the last task to end merges them. A
// task that is killed cannot, so a merge job follows the array. That job may never run, so a user's command
// that finds the tasks gone and the parts still there merges by itself. Whoever merges saves the verdict,
// which the merge job then only repeats, for the sake of jobs that depend on it.
#pragma once

#include "slurm/submission.hpp"

namespace warpsweep {

// A task calls this after saving its exit status. It merges if no other task can still write a row.
void merge_if_last(const Submission& submission, const Notice& notice);
// Call this only once no task is left. It waits for any other process that is merging.
void merge_unless_merged(const Submission& submission, const Notice& notice);
// Waits for the tasks, and merges what they have left unmerged.
void await(const Submission& submission, const Notice& notice);
// Cancels the jobs that are queued or running.
void cancel_jobs(const Submission& submission);

}  // namespace warpsweep
