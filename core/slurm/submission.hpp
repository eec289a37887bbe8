// One `warpsweep-slurm submit`, and its files in OUT.slurm. No two processes write one of them.
// On NFS, appends from two nodes can corrupt a file, and locks may be missing.
#pragma once

#include "slurm/slurm.hpp"
#include "system/files.hpp"

namespace warpsweep {

// The points of the whole plan, in order, and the task that measures each. The points that a search has yet
// to choose are listed under the hash of their problem.
struct Assignment {
  Strings points;
  std::vector<std::optional<std::size_t>> tasks;  // Nothing where an earlier row is reused.
  Strings others;  // The points that searches of other spaces have left in the output.
};

struct Submission {
  fs::path output;   // Absolute.
  std::string name;  // The name of its folder, which is unique.
  std::size_t tasks = 0;
  unsigned user = 0;
  slurm::Job array, merge;  // The merge job has no id if Slurm refused it.

  // Throws InputError for an output that a batch cannot have.
  static Submission create(const fs::path& output);
  // Throws InputError if the record is damaged.
  static std::optional<Submission> latest(const fs::path& output);
  void save_as_latest() const;

  fs::path home() const;  // OUT.slurm
  fs::path folder() const { return home() / name; }
  fs::path sweep_copy() const { return folder() / "sweep.yaml"; }
  fs::path sweeps_file() const { return folder() / "sweeps"; }
  fs::path numbered(std::size_t task, const char* ending) const {
    return folder() / fmt::format("{}.{}", task, ending);
  }
  fs::path task_file(std::size_t task) const { return numbered(task, "task"); }
  fs::path part(std::size_t task) const { return numbered(task, "csv"); }
  // The parts that are still to be merged.
  std::vector<fs::path> parts() const;
  fs::path logs() const { return home() / "logs"; }
  fs::path task_log(std::size_t task) const { return logs() / fmt::format("{}_{}.log", array.id, task); }
  fs::path merge_log() const { return logs() / (array.id + "_merge.log"); }
  // The file in which a merge saves the batch's exit status and summary, for job.sh to read. It lies with the
  // logs, because the next submission removes folder().
  fs::path verdict() const { return logs() / (name + ".verdict"); }

  void save(const Assignment& assignment) const;
  Assignment assignment() const;

  // Slurm soon forgets a task's exit status, so the task leaves it here.
  void save_exit_status(std::size_t task, std::optional<int> status) const;
  std::optional<int> exit_status(std::size_t task) const;

  // Why a task has not done all its work, or nothing.
  void save_error(std::size_t task, std::string_view message) const;
  std::string error(std::size_t task) const;

  // A search that ends by time has no number of points to be counted against.
  void note_searches_ended(std::size_t task) const { replace_file(numbered(task, "ended"), ""); }
  bool have_searches_ended(std::size_t task) const { return fs::exists(numbered(task, "ended")); }

  // The models of GPU and CPU whose rows count for this batch: those that it has taken over from the last
  // batch, and those that its tasks have run on. Given a task, it leaves out the models of the other tasks.
  // It returns nullopt if the batch has no such record, and then every model counts.
  std::optional<NameSet> devices(std::optional<std::size_t> task = {}) const;
  void save_destination(const std::string& destination, const NameSet& devices) const;
  void note_devices(std::size_t task, NameSet devices) const;
  // What a batch with this destination takes over from this one.
  NameSet devices_at(const std::string& destination) const;

  slurm::States states() const;
};

// The number of the task with this id, as in "12_3", or nothing for the merge job.
std::optional<std::size_t> task_of(std::string_view job);
bool has_active_task(const slurm::States& states);

}  // namespace warpsweep
