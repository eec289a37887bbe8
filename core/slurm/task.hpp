#pragma once

#include "run/loop.hpp"
#include "slurm/submission.hpp"

namespace warpsweep {

// All that one task of a batch is told. It plans nothing, so it starts at once whatever the sweep's size.
struct Task {
  Plan plan;
  std::string contents;        // A hash of the inputs and code that its points had at submission.
  std::vector<Cells> retried;  // The points that its searches must measure, whatever their budgets.
  std::vector<EarlierTime> earlier;
  std::string sweep_file;
  Strings command;
  std::string device, save_buffers;
  bool fail_fast = false, quiet = false;
};

// Only the copy of the program that wrote a task reads it, so the form is free to change.
void write_sweeps(const Submission& submission, const Plan& plan);  // The part that all tasks share.
void write_task(const fs::path& path, const Task& task);
// A hash of the inputs and the code of a shard's points, which every machine agrees on.
std::string hash_of_contents(const Plan& plan, const Shard& shard, Stamps& stamps);

// Runs this process's task of a Slurm array. Near its time limit, the task saves its rows and requeues
// itself. The last task to end merges the parts.
ExitStatus run_task(const Submission& submission, Observer& observer, const Notice& notice,
                    const Notice& relay);

}  // namespace warpsweep
