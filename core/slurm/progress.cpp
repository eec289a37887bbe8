#include "slurm/progress.hpp"

#include <unordered_set>

#include "run/merge.hpp"
#include "run/resume.hpp"

namespace warpsweep {
namespace {

void count_point(BatchProgress& progress, std::optional<std::size_t> task, std::optional<Status> status) {
  const auto count = !status ? &PointCount::left : is_bad(*status) ? &PointCount::failed : &PointCount::done;
  ++(progress.all.*count);
  if (task) ++(progress.tasks[*task].*count);
  if (status) progress.statuses.add(*status);
}

bool is_problem_hash(std::string_view hash) { return hash.starts_with('q'); }

// Each new row of a search takes the place of one of the points that are listed under its problem.
void count_searches(BatchProgress& progress, const Submission& submission, const Assignment& assignment,
                    const Rows& rows) {
  std::unordered_multimap<std::string_view, std::size_t> open;
  std::unordered_map<std::string_view, std::size_t> task_by_problem;
  for (std::size_t i = 0; i < assignment.points.size(); ++i) {
    if (is_problem_hash(assignment.points[i]))
      task_by_problem.insert(*open.emplace(assignment.points[i], assignment.tasks[i].value_or(0)));
  }
  if (open.empty()) return;
  std::unordered_set<std::string_view> listed(assignment.points.begin(), assignment.points.end());
  listed.insert(assignment.others.begin(), assignment.others.end());
  for (const Row& row : rows) {
    const auto task = task_by_problem.find(row["problem"]);
    if (task == task_by_problem.end() || !row.is_searched() || !listed.insert(row["point"]).second) continue;
    count_point(progress, task->second, row.status());
    if (const auto place = open.find(row["problem"]); place != open.end()) open.erase(place);
  }
  for (const auto& [problem, task] : task_by_problem) {
    progress.tasks.try_emplace(task);
    for (std::size_t left = submission.have_searches_ended(task) ? 0 : open.count(problem); left != 0; --left)
      count_point(progress, task, std::nullopt);
  }
}

}  // namespace

BatchProgress progress_of(const Submission& submission) {
  Rows rows = rows_so_far(submission.output, submission.parts());
  std::erase_if(rows,
                [devices = submission.devices()](const Row& row) { return !is_of_models(row, devices); });
  std::unordered_map<std::string_view, Status> statuses(rows.size());
  for (const Row& row : rows) {
    if (row.is_outdated()) continue;
    const auto [known, is_new] = statuses.emplace(row["point"], row.status());
    if (!is_new && is_bad(row.status())) known->second = row.status();  // On another device.
  }
  const Assignment assignment = submission.assignment();
  BatchProgress progress;
  for (std::size_t i = 0; i < assignment.points.size(); ++i) {
    if (is_problem_hash(assignment.points[i])) continue;
    const auto found = statuses.find(assignment.points[i]);
    count_point(progress, assignment.tasks[i],
                found == statuses.end() ? std::nullopt : std::optional(found->second));
  }
  count_searches(progress, submission, assignment, rows);
  return progress;
}

ExitStatus conclude(const Submission& submission, const Notice& notice) {
  const BatchProgress progress = progress_of(submission);
  notice("{}: {}", short_path(submission.output), progress.statuses.text());
  auto status = static_cast<int>(progress.statuses.exit_status());
  Strings errors;
  for (const auto& [task, count] : progress.tasks) {
    const std::string error = submission.error(task);
    if (count.left == 0 && error.empty()) continue;
    status =
        std::max({status, static_cast<int>(ExitStatus::bad_rows), submission.exit_status(task).value_or(0)});
    if (!error.empty() && !contains(errors, error)) notice("task {}: {}", task, errors.emplace_back(error));
  }
  if (progress.all.left != 0) {
    status = std::max(status, static_cast<int>(ExitStatus::bad_rows));
    notice(
        "{} still without a row; `warpsweep-slurm status` names the tasks' logs, and submitting again "
        "measures the rest",
        counted(progress.all.left, "point"));
  }
  return static_cast<ExitStatus>(status);
}

}  // namespace warpsweep
