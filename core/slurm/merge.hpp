// Joins the results files of shards, or of a submission's tasks, into one.
#pragma once

#include "model/row.hpp"
#include "run/session.hpp"
#include "slurm/submission.hpp"

namespace warpsweep {

// `plan` may be null. With it, the rows that still match the sweep are preferred, and missing points are
// named. Throws InputError if two rows of one point conflict. The status is bad_rows if a point is missing or
// bad.
ExitStatus merge_files(const Strings& files, const fs::path& output, const Plan* plan, Session& session);

// Moves the rows of the submission's tasks into its output. If the output is locked, it waits up to
// `timeout`.
void merge_parts(const Submission& submission, std::chrono::seconds timeout, const Notice& notice);
// The output's rows together with those of the submission's tasks, as they are now.
Rows rows_so_far(const fs::path& output, const std::optional<Submission>& submission);

}  // namespace warpsweep
