// Slurm's commands. Each throws MachineError if it is missing or fails.
#pragma once

#include <map>

#include "model/text.hpp"

namespace warpsweep::slurm {

struct Job {
  std::string id;
  std::string cluster;  // Empty for the local one.
};

struct State {
  std::string name;  // "RUNNING"
  std::string reason;

  bool is_active() const;
};

// By job, or by "JOB_TASK" for an array.
using States = std::map<std::string, State>;

// Runs a command line that starts with `sbatch --parsable`. Throws InputError with sbatch's own words if
// Slurm refuses the job.
Job submit(const Strings& command);
// The jobs of a user whose script's path holds `mark`, since Slurm uses its ids again. It forgets a job some
// minutes after its end.
States states(unsigned user, const std::string& cluster, const std::string& mark);
void cancel(const Job& job);
// Expands "all" into the names of the clusters. An empty list becomes the local cluster, whose name is "".
Strings clusters_named(const Strings& names);
// The name of the cluster that takes jobs by default. It is empty if Slurm does not say.
std::string local_cluster();
// The most tasks that an array may have on all of those clusters that answer.
std::size_t max_array_tasks(const Strings& clusters);
// Whether a QOS of the job or of its partition sets a minimum, such as one GPU. Slurm accepts a smaller job
// there, and then never starts it.
bool has_minimum_size(const Job& job);

// For a task of an array.
Job own_array();
std::size_t own_task();
void requeue_own_task();

}  // namespace warpsweep::slurm
