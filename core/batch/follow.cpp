#include "batch/follow.hpp"

#include <thread>
#include <unordered_map>

#include "batch/merge.hpp"

namespace warpsweep {

BatchProgress progress_of(const Submission& submission) {
  const Rows rows = rows_so_far(submission.output, submission);
  std::unordered_map<std::string_view, Status> statuses(rows.size());
  for (const Row& row : rows) {
    const auto [known, is_new] = statuses.emplace(row["point"], row.status());
    if (!is_new && is_bad(row.status())) known->second = row.status();  // On another device.
  }
  const Assignment assignment = submission.assignment();
  BatchProgress progress;
  for (std::size_t i = 0; i < assignment.points.size(); ++i) {
    const auto found = statuses.find(assignment.points[i]);
    const auto status = found == statuses.end() ? std::nullopt : std::optional(found->second);
    const auto count = !status           ? &PointCount::left
                       : is_bad(*status) ? &PointCount::failed
                                         : &PointCount::done;
    ++(progress.all.*count);
    if (assignment.tasks[i]) ++(progress.tasks[*assignment.tasks[i]].*count);
    if (status) progress.statuses.add(*status);
  }
  return progress;
}

void await(const Submission& submission, const Notice& notice) {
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
      notice(fmt::format("warning: {}", error.what()));
    }
    // Ever more rarely, to spare the controller.
    const Clock::duration pause = quiet_looks != 0 ? Clock::duration() : (Clock::now() - start) / 20;
    std::this_thread::sleep_for(
        std::clamp<Clock::duration>(pause, std::chrono::milliseconds(200), std::chrono::seconds(30)));
  }
  merge_parts(submission, notice);
}

ExitStatus conclude(const Submission& submission, const Notice& notice) {
  const BatchProgress progress = progress_of(submission);
  notice(fmt::format("{}: {}", short_path(submission.output), progress.statuses.text()));
  if (progress.all.left == 0) return progress.statuses.exit_status();

  notice(fmt::format(
      "{} still without a row; `warpsweep-slurm status` names the tasks' logs, and submitting again "
      "measures the rest",
      counted(progress.all.left, "point")));
  auto status = static_cast<int>(ExitStatus::bad_rows);
  for (const auto& [task, count] : progress.tasks) {
    if (count.left != 0) status = std::max(status, submission.exit_status(task).value_or(0));
  }
  return static_cast<ExitStatus>(status);
}

}  // namespace warpsweep
