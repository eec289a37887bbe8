// The commands of warpsweep-slurm.
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/reporter.hpp"
#include "cli/sweep_options.hpp"
#include "slurm/ending.hpp"
#include "slurm/progress.hpp"
#include "slurm/submit.hpp"
#include "slurm/task.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

Submission submission_named(const Strings& words, const char* synopsis, const char* job) {
  const Strings files = Options(synopsis, job).parse(words, 1, 1);

  std::optional<Submission> submission = files[0].empty() ? std::nullopt : Submission::latest(files[0]);
  if (!submission) throw InputError("nothing was submitted with the output {}", quote(files[0]));
  return *submission;
}

std::string state_of(const slurm::States& states, const std::string& job, const std::string& once_forgotten) {
  const auto found = states.find(job);
  if (found == states.end()) return once_forgotten;
  const auto& [name, reason] = found->second;
  return name == "PENDING" && reason != "None" ? fmt::format("{} ({})", name, reason) : name;
}

Submission submission_of_job(const Strings& words) {
  if (words.size() != 2) throw InputError("this is for the jobs of warpsweep-slurm submit");
  return {.output = words[0], .name = words[1], .user = getuid(), .array = slurm::own_array()};
}

}  // namespace

ExitStatus submit_command(const Strings& words) {
  SubmitOptions batch;
  std::optional<std::string> shards, at_once, output;
  std::string omit;
  bool wait = false, only_print = false;
  Options options(
      "warpsweep-slurm submit SWEEP.yaml --shards N [-o OUT.csv] [OPTIONS] [-- SBATCH OPTIONS]",
      "Queues an array that measures the points without a row, and merges its results into one file.");
  options.value("shards", "N", shards, "the number of tasks");
  options.value("at-once", "N", at_once, "let no more than N tasks run at a time");
  options.value("setup", "FILE", batch.setup,
                "a bash file that each job sources when it starts, for example to run `module load`");
  options.list("omit", SbatchChoices::default_requests, omit, "do not pass these default options to sbatch");
  options.flag("wait", wait, "wait for the end, and exit as `warpsweep run` would");
  options.flag("dry-run", only_print, "print the sbatch commands; queue and write nothing");
  declare_run_options(options, batch.sweep, batch.run, output);
  const auto dashes = std::ranges::find(words, "--");
  const Strings files = options.parse({words.begin(), dashes}, 1, 1);

  if (!shards) throw InputError("say how many tasks to use, as in --shards 8");
  if (lower(batch.sweep.device) == "auto")
    throw InputError(
        "--device auto would look for a GPU on this node, but the tasks run on other nodes; leave the option "
        "out, or give --device cpu");
  batch.shards = count_in(*shards, "--shards");
  if (at_once) batch.at_once = count_in(*at_once, "--at-once");
  if (batch.setup) read_file(*batch.setup);
  batch.sbatch = SbatchChoices::read({dashes == words.end() ? dashes : dashes + 1, words.end()}, omit);
  batch.run.record = record_of(files[0], {"warpsweep-slurm", "submit"}, words);
  batch.run.output = output_of(output, batch.run.record);

  std::optional<Session> session(std::in_place, batch.sweep, say, relay);
  if (only_print) {
    print_verbatim(dry_run(batch, *session));
    return ExitStatus::fine;
  }
  const Submission submission = submit(batch, *session);
  session.reset();  // Its worker has no more to do, and the wait may take hours.
  throw_if_stopped();
  if (submission.tasks != 0)
    print((submission.merge.id.empty() ? submission.array : submission.merge).id + "\n");
  if (!wait) return ExitStatus::fine;
  if (!batch.run.quiet && submission.tasks != 0) say("waiting; if this is interrupted, the jobs go on");
  await(submission, say);
  return conclude(submission, say);
}

ExitStatus status_command(const Strings& words) {
  const Submission submission =
      submission_named(words, "warpsweep-slurm status OUT.csv",
                       "Shows the points done, failed and left, and each task's state and log.");

  const slurm::States states = submission.states();
  const BatchProgress progress = progress_of(submission);
  const PointCount& all = progress.all;
  print("{}: {} done, {} failed, {} left\n", counted(all.done + all.failed + all.left, "point"), all.done,
        all.failed, all.left);
  if (submission.tasks == 0) return ExitStatus::fine;

  std::vector<Strings> lines{{"task", "job", "state", "done", "failed", "left", "log"}};
  for (const auto& [task, count] : progress.tasks) {
    const std::string job = fmt::format("{}_{}", submission.array.id, task);
    lines.push_back({std::to_string(task), job,
                     state_of(states, job, count.left == 0 ? "COMPLETED" : "ENDED"),
                     std::to_string(count.done), std::to_string(count.failed), std::to_string(count.left),
                     short_path(submission.task_log(task))});
  }
  if (!submission.merge.id.empty())
    lines.push_back({"merge", submission.merge.id, state_of(states, submission.merge.id, "ENDED"), "", "", "",
                     short_path(submission.merge_log())});
  print("\n");
  print_list(lines, {"task"});
  if (has_active_task(states)) return ExitStatus::fine;
  if (!submission.parts().empty())
    say("the tasks have ended, and their rows are not merged yet; `warpsweep-slurm cancel` merges them now");
  if (all.left != 0) say("no task is left; submitting again measures the rest");
  return ExitStatus::fine;
}

ExitStatus cancel_command(const Strings& words) {
  const Submission submission =
      submission_named(words, "warpsweep-slurm cancel OUT.csv",
                       "Cancels the jobs, and merges the rows that they have finished.");

  cancel_jobs(submission);
  await(submission, say);
  conclude(submission, say);
  return ExitStatus::fine;
}

ExitStatus task_job(const Strings& words) {
  Reporter reporter;
  return run_task(submission_of_job(words), reporter, say, relay);
}

ExitStatus merge_job(const Strings& words) {
  const Submission submission = submission_of_job(words);
  merge_unless_merged(submission, say);
  return conclude(submission, say);
}

}  // namespace warpsweep
