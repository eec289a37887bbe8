// Follows a submission to its end.
#pragma once

#include "batch/submission.hpp"
#include "model/row.hpp"

namespace warpsweep {

struct PointCount {
  std::size_t done = 0, failed = 0, left = 0;
};

struct BatchProgress {
  PointCount all;
  std::map<std::size_t, PointCount> tasks;
  StatusCounts statuses;
};

BatchProgress progress_of(const Submission& submission);
// Waits for the jobs, and merges what the merge job could not.
void await(const Submission& submission, const Notice& notice);
// Says what the output holds, and returns the status that `run` would.
ExitStatus conclude(const Submission& submission, const Notice& notice);

}  // namespace warpsweep
