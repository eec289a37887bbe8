#include "slurm/queue.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace warpsweep {
namespace {

// `log` is a pattern. The user's options come before those on which the batch depends, and so lose to them.
Strings sbatch(const Submission& submission, std::string_view name, const Strings& options,
               const std::string& log) {
  const std::string logs = submission.logs();
  // --parsable stands twice, since a last option without its value swallows the next word.
  Strings words{"sbatch", "--parsable",
                fmt::format("--job-name={}{}", printable(submission.output.stem().string(), 60), name)};
  append(words, options);
  const std::string path = fmt::format("{}/{}", boost::replace_all_copy(logs, "%", "%%"), log);
  append(words, {"--parsable", "--open-mode=append", "--output=" + path, "--error=" + path});
  return words;
}

void add_script(Strings& words, const Submission& submission, const fs::path& setup, const std::string& job) {
  const Snapshot snapshot = snapshot_of(submission);
  append(words, {snapshot.job_script(), setup, job == "merge" ? submission.verdict() : "", snapshot.program(),
                 "slurm", job, submission.output, submission.name});
}

// Some partitions refuse a job without a GPU, and some accept it and never start it.
slurm::Job queue_merge(const Submission& submission, const JobRequest& request, const Notice& notice) {
  std::vector choices{&request.merge_options, &request.task_options};
  if (slurm::has_minimum_size(submission.array)) choices.erase(choices.begin());
  std::string refusal;
  for (const Strings* options : choices) {
    try {
      slurm::Job job = slurm::submit(merge_sbatch(submission, *options, request.setup));
      if (options == &request.task_options)
        notice(
            "this cluster does not run a small merge job, so the merge job asks for the same resources as a "
            "task");
      return job;
    } catch (const InputError& error) {
      refusal = error.what();
    }
  }
  notice(
      "warning: Slurm refused a merge job. The last task will merge the results. If that task is "
      "killed, run `warpsweep-slurm cancel` to merge them.\n{}",
      refusal);
  return {};
}

}  // namespace

Strings array_sbatch(const Submission& submission, const JobRequest& request) {
  Strings words = sbatch(submission, "", request.task_options, "%A_%a.log");
  words.push_back(fmt::format("--array=0-{}{}", submission.tasks - 1,
                              request.at_once ? fmt::format("%{}", *request.at_once) : ""));
  add_script(words, submission, request.setup, "task");
  return words;
}

Strings merge_sbatch(const Submission& submission, const Strings& options, const fs::path& setup) {
  Strings words = sbatch(submission, ".merge", options, submission.merge_log().filename());
  words.push_back("--dependency=afterany:" + submission.array.id);
  // Of several clusters, sbatch would choose anew, and another knows nothing of the array.
  if (!submission.array.cluster.empty()) words.push_back("--clusters=" + submission.array.cluster);
  add_script(words, submission, setup, "merge");
  return words;
}

void queue(Submission& submission, const JobRequest& request, const Notice& notice) {
  make_folders(submission.logs());
  try {
    submission.array = slurm::submit(array_sbatch(submission, request));
  } catch (const InputError& error) {
    throw InputError(
        "Slurm refused the job, and nothing is queued:\n{}\nIt was asked for {}. Options after -- replace "
        "these, and --omit leaves them out.",
        error.what(), printable(join(request.task_options, " ")));
  }
  submission.merge = queue_merge(submission, request, notice);
}

void withdraw_jobs(const Submission& submission, const Strings& clusters) {
  for (const std::string& cluster : clusters) {
    try {
      std::set<std::uint64_t, std::greater<>> jobs;  // The merge job first, which would otherwise start.
      for (const auto& [id, state] : slurm::states(submission.user, cluster, submission.name))
        jobs.insert(parse<std::uint64_t>(id.substr(0, id.find('_'))).value());
      for (const std::uint64_t id : jobs) slurm::cancel({std::to_string(id), cluster});
    } catch (const MachineError&) {
      continue;  // The error that led here is the one to report.
    }
  }
}

}  // namespace warpsweep
