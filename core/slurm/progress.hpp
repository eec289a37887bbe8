// How far a submission has come.
#pragma once

#include "model/row.hpp"
#include "slurm/submission.hpp"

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
// Says what the output holds, and returns the status that `run` would.
ExitStatus conclude(const Submission& submission, const Notice& notice);

}  // namespace warpsweep
