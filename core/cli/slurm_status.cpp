// Follows a submission to its end.
#include <algorithm>
#include <thread>
#include <unordered_map>

#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/slurm.hpp"
#include "cli/tally.hpp"

namespace warpsweep {
namespace {

struct Count {
  std::size_t done = 0, failed = 0, left = 0;

  void add(std::optional<Status> status) { ++(!status ? left : is_bad(*status) ? failed : done); }
};

struct Counts {
  Count all;
  std::map<std::size_t, Count> tasks;
  Tally tally;
};

Counts count_points(const Submission& submission) {
  const Rows rows = rows_so_far(submission.output, submission);
  std::unordered_map<std::string_view, Status> statuses(rows.size());
  for (const Row& row : rows) {
    const auto [known, is_new] = statuses.emplace(row["point"], row.status());
    if (!is_new && is_bad(row.status())) known->second = row.status();  // On another device.
  }
  const Assignment assignment = submission.assignment();
  Counts counts;
  for (std::size_t i = 0; i < assignment.points.size(); ++i) {
    const auto found = statuses.find(assignment.points[i]);
    const auto status = found == statuses.end() ? std::nullopt : std::optional(found->second);
    counts.all.add(status);
    if (assignment.tasks[i]) counts.tasks[*assignment.tasks[i]].add(status);
    if (status) counts.tally.add(*status);
  }
  return counts;
}

std::optional<Submission> submission_named(const Strings& words, const char* synopsis, const char* job) {
  const auto files = Options(synopsis, job).parse(words, 1, 1);
  if (!files) return std::nullopt;
  std::optional<Submission> submission =
      files->front().empty() ? std::nullopt : Submission::latest(files->front());
  if (!submission) throw InputError("nothing was submitted with the output {}", quote(files->front()));
  return submission;
}

std::string state_of(const slurm::States& states, const std::string& job, const std::string& once_forgotten) {
  const auto found = states.find(job);
  if (found == states.end()) return once_forgotten;
  const auto& [name, reason] = found->second;
  return name == "PENDING" && reason != "None" ? fmt::format("{} ({})", name, reason) : name;
}

std::string as_typed(const fs::path& path) {
  const fs::path relative = path.lexically_proximate(fs::current_path());
  return *relative.begin() == ".." ? path : relative;
}

}  // namespace

ExitStatus status_command(const Strings& words) {
  const auto submission =
      submission_named(words, "warpsweep-slurm status OUT.csv",
                       "Shows the points done, failed and left, and each task's state and log.");
  if (!submission) return ExitStatus::fine;

  const slurm::States states = submission->states();
  const Counts counts = count_points(*submission);
  const Count& all = counts.all;
  print(fmt::format("{}: {} done, {} failed, {} left\n", counted(all.done + all.failed + all.left, "point"),
                    all.done, all.failed, all.left));
  if (submission->tasks == 0) return ExitStatus::fine;

  std::vector<Strings> lines{{"task", "job", "state", "done", "failed", "left", "log"}};
  for (const auto& [task, count] : counts.tasks) {
    const std::string job = fmt::format("{}_{}", submission->array.id, task);
    lines.push_back({std::to_string(task), job,
                     state_of(states, job, count.left == 0 ? "COMPLETED" : "ENDED"),
                     std::to_string(count.done), std::to_string(count.failed), std::to_string(count.left),
                     as_typed(submission->task_log(task))});
  }
  lines.push_back({"merge", submission->merge.id, state_of(states, submission->merge.id, "ENDED"), "", "", "",
                   as_typed(submission->merge_log())});
  print("\n");
  print_table(lines);
  const bool active = std::ranges::any_of(states, [](const auto& job) { return job.second.is_active(); });
  if (!active && (all.left != 0 || !submission->parts().empty()))
    say("no job is left; submitting again merges what is there, and measures the rest");
  return ExitStatus::fine;
}

ExitStatus cancel_command(const Strings& words) {
  const auto submission = submission_named(words, "warpsweep-slurm cancel OUT.csv",
                                           "Cancels the jobs, and merges the rows that they have finished.");
  if (!submission) return ExitStatus::fine;

  if (submission->is_active()) {
    slurm::cancel(submission->merge);
    slurm::cancel(submission->array);
  }
  await(*submission);
  conclude(*submission);
  return ExitStatus::fine;
}

void await(const Submission& submission) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::minutes longest_outage(30);
  const Clock::time_point start = Clock::now();
  // A task that is being requeued passes through states that look final, so one look is not enough.
  int quiet_looks = 0;
  for (Clock::time_point answered = start; quiet_looks < 2;) {
    try {
      quiet_looks = submission.is_active() ? 0 : quiet_looks + 1;
      answered = Clock::now();
    } catch (const MachineError& error) {
      if (answered == start || Clock::now() - answered > longest_outage) throw;
      say(fmt::format("warning: {}", error.what()));
    }
    // Ever more rarely, to spare the controller.
    const Clock::duration pause = quiet_looks != 0 ? Clock::duration() : (Clock::now() - start) / 20;
    std::this_thread::sleep_for(
        std::clamp<Clock::duration>(pause, std::chrono::milliseconds(200), std::chrono::seconds(30)));
  }
  merge_parts(submission);
}

ExitStatus conclude(const Submission& submission) {
  const Counts counts = count_points(submission);
  say(fmt::format("{}: {}", as_typed(submission.output), counts.tally.text()));
  if (counts.all.left == 0) return counts.tally.exit_status();

  say(fmt::format(
      "{} still without a row; `warpsweep-slurm status` names the tasks' logs, and submitting again "
      "measures the rest",
      counted(counts.all.left, "point")));
  auto status = static_cast<int>(ExitStatus::bad_rows);
  for (const auto& [task, count] : counts.tasks) {
    if (count.left != 0) status = std::max(status, submission.exit_status(task).value_or(0));
  }
  return static_cast<ExitStatus>(status);
}

}  // namespace warpsweep
