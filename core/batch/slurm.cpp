#include "batch/slurm.hpp"

#include <algorithm>

#include "model/error.hpp"
#include "system/host.hpp"
#include "system/process.hpp"

namespace warpsweep::slurm {
namespace {

Captured call(const Strings& words) {
  // Each has a limit of its own for a controller that is silent.
  constexpr std::chrono::minutes timeout(10);
  Command command{.words = words};
  // A profile's filters would hide jobs, and its defaults would make sbatch wait or make the merge an array.
  command.unset = split(
      "SQUEUE_ACCOUNT SQUEUE_LICENSES SQUEUE_NAMES SQUEUE_PARTITION SQUEUE_QOS SCANCEL_ACCOUNT "
      "SCANCEL_BATCH SCANCEL_FULL SCANCEL_INTERACTIVE SCANCEL_NAME SCANCEL_PARTITION SCANCEL_QOS "
      "SCANCEL_STATE SCANCEL_USER SCANCEL_WCKEY SBATCH_ARRAY_INX SBATCH_WAIT");
  try {
    return capture(command, timeout);
  } catch (const MachineError& error) {
    throw MachineError(
        "{}; this needs Slurm's commands (sbatch, squeue, scancel, scontrol) on PATH, as on a cluster's "
        "login node",
        error.what());
  }
}

std::string complaint(const Captured& result) {
  return trim(result.errors).empty() ? result.ending.text() : std::string(trim(result.errors));
}

std::string output_of(const Strings& words) {
  const Captured result = call(words);
  if (!result.ending.succeeded()) throw MachineError("{} failed:\n{}", words[0], complaint(result));
  return result.output;
}

Strings on_cluster(Strings words, const std::string& cluster) {
  if (!cluster.empty()) words.push_back("--clusters=" + cluster);
  return words;
}

}  // namespace

bool State::is_active() const {
  return !contains(
      split("BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PREEMPTED TIMEOUT"), name);
}

Job submit(const Strings& command) {
  const Captured result = call(command);
  if (!result.ending.succeeded())
    throw InputError("Slurm refused the job, and nothing is queued:\n{}", complaint(result));
  // A site's wrapper may print lines of its own.
  for (const std::string& line : split(result.output, '\n')) {
    const Strings parts = split(trim(line), ';');
    if (!parts.empty() && parse<std::size_t>(parts[0])) return {parts[0], parts.size() > 1 ? parts[1] : ""};
  }
  throw MachineError("sbatch gave no job's id, but {}", quote(result.output));
}

States states(unsigned user, const std::string& cluster, const std::string& mark) {
  const Strings words{"squeue",
                      "--noheader",
                      "--all",
                      "--array",
                      "--states=all",
                      "--format=%i|%T|%r|%o",
                      fmt::format("--user={}", user)};
  States found;
  for (const std::string& line : split(output_of(on_cluster(words, cluster)), '\n')) {
    const Strings fields = split(line, '|');
    if (fields.size() > 3 && line.find(mark) != std::string::npos) found[fields[0]] = {fields[1], fields[2]};
  }
  return found;
}

void cancel(const Job& job) { output_of(on_cluster({"scancel", "--quiet", job.id}, job.cluster)); }

std::size_t max_array_size() {
  for (const std::string& line : split(output_of({"scontrol", "show", "config"}), '\n')) {
    const Strings words = split(line);
    if (words.size() == 3 && words[0] == "MaxArraySize")
      return parse<std::size_t>(words[2]).value_or(SIZE_MAX);
  }
  return SIZE_MAX;
}

std::size_t own_task() {
  const auto task = parse<std::size_t>(environment_variable("SLURM_ARRAY_TASK_ID"));
  if (!task) throw InputError("this is no task of a Slurm array; start with warpsweep-slurm submit");
  return *task;
}

// The last task's SLURM_JOB_ID is the whole array's.
void requeue_own_task() {
  output_of(
      {"scontrol", "requeue", fmt::format("{}_{}", environment_variable("SLURM_ARRAY_JOB_ID"), own_task())});
}

}  // namespace warpsweep::slurm
