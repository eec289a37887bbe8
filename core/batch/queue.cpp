#include "batch/queue.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "model/error.hpp"

namespace warpsweep {
namespace {

// `log` is a pattern. The user's options come before those on which the batch depends, and so lose to them.
Strings sbatch(const Submission& submission, std::string_view name, const Strings& options,
               const std::string& log) {
  const std::string logs = submission.logs();
  // --parsable stands twice, since a last option without its value swallows the next word.
  Strings words{"sbatch", "--parsable",
                fmt::format("--job-name={}{}", printable(submission.output.stem().string(), 60), name)};
  words.insert(words.end(), options.begin(), options.end());
  words.insert(words.end(), {"--parsable", "--open-mode=append",
                             fmt::format("--output={}/{}", boost::replace_all_copy(logs, "%", "%%"), log)});
  return words;
}

void add_script(Strings& words, const Submission& submission, const fs::path& setup, const char* job) {
  const Snapshot snapshot = snapshot_of(submission);
  words.insert(words.end(), {snapshot.job_script(), setup, snapshot.program(), "slurm", job,
                             submission.output, submission.name});
}

// Some partitions take no job without a GPU.
slurm::Job queue_merge(const Submission& submission, const JobRequest& request, const Notice& notice) {
  try {
    return slurm::submit(merge_sbatch(submission, request.merge_options));
  } catch (const InputError&) {
    notice("Slurm refused a merge job without a task's resources, so it asks for those");
    return slurm::submit(merge_sbatch(submission, request.task_options));
  }
}

}  // namespace

Snapshot snapshot_of(const Submission& submission) { return Snapshot(submission.folder() / "files"); }

Strings array_sbatch(const Submission& submission, const JobRequest& request) {
  Strings words = sbatch(submission, "", request.task_options, "%A_%a.log");
  words.push_back(fmt::format("--array=0-{}{}", submission.tasks - 1,
                              request.at_once ? fmt::format("%{}", *request.at_once) : ""));
  add_script(words, submission, request.setup, "task");
  return words;
}

Strings merge_sbatch(const Submission& submission, const Strings& options) {
  Strings words = sbatch(submission, ".merge", options, submission.merge_log().filename());
  words.push_back("--dependency=afterany:" + submission.array.id);
  add_script(words, submission, "", "merge");
  return words;
}

void queue(Submission& submission, const JobRequest& request, const Notice& notice) {
  make_folders(submission.logs());
  submission.array = slurm::submit(array_sbatch(submission, request));
  try {
    submission.merge = queue_merge(submission, request, notice);
  } catch (const Error&) {
    slurm::cancel(submission.array);
    throw;
  }
}

}  // namespace warpsweep
