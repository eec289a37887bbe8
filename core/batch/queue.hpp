// Puts a submission's jobs into Slurm's queue.
#pragma once

#include <optional>

#include "batch/mirror.hpp"
#include "batch/submission.hpp"

namespace warpsweep {

struct JobRequest {
  Names task_options, merge_options;  // For sbatch.
  std::optional<std::size_t> at_once;
  fs::path setup;
};

using Notice = std::function<void(std::string_view)>;

Mirror mirror_of(const Submission& submission);

Names array_sbatch(const Submission& submission, const JobRequest& request);
Names merge_sbatch(const Submission& submission, const Names& options);

// Sets the submission's jobs. If it throws, neither is queued.
void queue(Submission& submission, const JobRequest& request, const Notice& notice);

}  // namespace warpsweep
