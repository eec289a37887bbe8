#include "slurm/slurm.hpp"

#include "system/host.hpp"
#include "system/process.hpp"

namespace warpsweep::slurm {
namespace {

Captured call(const Strings& words) {
  // Slurm's commands time out by themselves if the controller does not answer, so this limit is only a last
  // resort.
  constexpr std::chrono::minutes timeout(10);
  Command command{.words = words};
  // A profile's filters would hide jobs, and its defaults would make sbatch wait or make the merge an array.
  command.unset = split(
      "SQUEUE_ACCOUNT SQUEUE_LICENSES SQUEUE_NAMES SQUEUE_PARTITION SQUEUE_QOS SCANCEL_ACCOUNT "
      "SCANCEL_BATCH SCANCEL_FULL SCANCEL_INTERACTIVE SCANCEL_NAME SCANCEL_PARTITION SCANCEL_QOS "
      "SCANCEL_STATE SCANCEL_USER SCANCEL_WCKEY SBATCH_ARRAY_INX SBATCH_WAIT");
  if (words[0] != "sbatch")
    command.unset.emplace_back("SLURM_CLUSTERS");  // The other commands get their cluster through --clusters.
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

// The value in a text that has words such as "name=value", or nothing.
std::string setting(const std::string& text, const std::string& name) {
  for (const std::string& word : split(text)) {
    if (word.starts_with(name + "=")) return word.substr(name.size() + 1);
  }
  return "";
}

std::size_t array_limit(const std::string& cluster) {
  std::size_t most = SIZE_MAX;
  for (std::string& line : split(output_of(on_cluster({"scontrol", "show", "config"}, cluster)), '\n')) {
    std::ranges::replace(line, ',', ' ');  // max_array_tasks is in the list of SchedulerParameters.
    const Strings words = split(line);
    const bool is_size = words.size() == 3 && words[0] == "MaxArraySize";
    most = std::min(most,
                    parse<std::size_t>(is_size ? words[2] : setting(line, "max_array_tasks")).value_or(most));
  }
  return most;
}

}  // namespace

bool State::is_active() const {
  static const Strings ended = split(
      "BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PREEMPTED REVOKED TIMEOUT");
  return !contains(ended, name);
}

Job submit(const Strings& command) {
  const Captured result = call(command);
  if (!result.ending.succeeded()) throw InputError("{}", complaint(result));
  // A site's wrapper may print lines of its own.
  for (const std::string& line : split(result.output, '\n')) {
    const Strings parts = split(trim(line), ';');
    if (!parts.empty() && parse<std::size_t>(parts[0])) return {parts[0], parts.size() > 1 ? parts[1] : ""};
  }
  throw MachineError("sbatch printed no job id; its output was {}", quote(result.output));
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
    if (fields.size() > 3 && has_text(line, mark)) found[fields[0]] = {fields[1], fields[2]};
  }
  return found;
}

void cancel(const Job& job) { output_of(on_cluster({"scancel", "--quiet", job.id}, job.cluster)); }

Strings clusters_named(const Strings& names) {
  if (names.empty()) return {""};
  if (!contains(names, "all")) return names;
  Strings all;
  add_missing(all, split(output_of({"sinfo", "--clusters=all", "--noheader", "--format=%V"}), '\n'));
  return all;
}

std::string local_cluster() {
  try {
    const Strings words = split(output_of({"scontrol", "show", "config"}));
    const std::size_t value = index_of(words, "ClusterName") + 2;
    return value < words.size() ? words[value] : "";
  } catch (const MachineError&) {
    return "";  // A dry run needs no Slurm.
  }
}

std::size_t max_array_tasks(const Strings& clusters) {
  std::optional<std::size_t> most;
  for (const std::string& cluster : clusters) {
    try {
      most = std::min(most.value_or(SIZE_MAX), array_limit(cluster));
    } catch (const MachineError&) {
      if (!most && &cluster == &clusters.back()) throw;
    }
  }
  return most.value_or(SIZE_MAX);
}

bool has_minimum_size(const Job& job) {
  const auto show = [&](Strings words) {
    words.insert(words.begin(), {"scontrol", "--oneliner", "show"});
    return call(on_cluster(words, job.cluster)).output;
  };
  const std::string own = show({"job", job.id});
  Strings names{setting(own, "QOS")};
  for (const std::string& partition : split(setting(own, "Partition"), ','))
    names.push_back(setting(show({"partition", partition}), "QoS"));
  return std::ranges::any_of(names, [&](const std::string& name) {
    return !contains({"", "(null)", "N/A"}, name) &&
           !setting(show({"assoc_mgr", "flags=qos", "qos=" + name}), "MinTRESPJ").empty();
  });
}

Job own_array() { return {environment_variable("SLURM_ARRAY_JOB_ID")}; }

std::size_t own_task() {
  const auto task = parse<std::size_t>(environment_variable("SLURM_ARRAY_TASK_ID"));
  if (!task) throw InputError("this is not a task of a Slurm array; start with warpsweep-slurm submit");
  return *task;
}

// The last task's SLURM_JOB_ID is the whole array's.
void requeue_own_task() {
  output_of({"scontrol", "requeue", fmt::format("{}_{}", own_array().id, own_task())});
}

}  // namespace warpsweep::slurm
