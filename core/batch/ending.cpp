#include "batch/ending.hpp"

#include <set>
#include <thread>

#include "batch/merge.hpp"

namespace warpsweep {
namespace {

// A task that is being requeued passes through states that look final, so one look is not enough.
constexpr int looks_to_be_sure = 2;
constexpr std::chrono::milliseconds shortest_pause(200);

// Slurm may start a task again after a signal has ended it, but not after it has ended by itself.
bool may_write_rows(const Submission& submission, const slurm::States::value_type& job) {
  constexpr int first_signal_status = 128;
  const std::optional<std::size_t> task = task_of(job.first);
  return task && job.second.is_active() &&
         submission.exit_status(*task).value_or(first_signal_status) >= first_signal_status;
}

// Says once why tasks are pending, unless it is only that their turn has not come.
void report_obstacles(const slurm::States& states, std::set<std::string>& reported, const Notice& notice) {
  static const Strings usual =
      split("None Priority Resources Dependency BeginTime JobArrayTaskLimit Cleaning");
  for (const auto& [job, state] : states) {
    if (task_of(job) && state.name == "PENDING" && !contains(usual, state.reason) &&
        reported.insert(state.reason).second)
      notice(fmt::format("Slurm does not start job {} for now: {}", job, printable(state.reason)));
  }
}

// Returns the states that ended the wait.
slurm::States wait_while(bool (*is_busy)(const slurm::States&), const Submission& submission,
                         const Notice& notice) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::minutes longest_outage(30);
  const Clock::time_point start = Clock::now();
  std::set<std::string> reported;
  int quiet_looks = 0;
  for (Clock::time_point answered = start;;) {
    try {
      slurm::States states = submission.states();
      answered = Clock::now();
      report_obstacles(states, reported, notice);
      quiet_looks = is_busy(states) ? 0 : quiet_looks + 1;
      if (quiet_looks == looks_to_be_sure) return states;
    } catch (const MachineError& error) {
      if (answered == start || Clock::now() - answered > longest_outage) throw;
      notice(fmt::format("warning: {}", error.what()));
    }
    // Ever more rarely, to spare the controller.
    const Clock::duration pause = quiet_looks != 0 ? Clock::duration() : (Clock::now() - start) / 20;
    std::this_thread::sleep_for(std::clamp<Clock::duration>(pause, shortest_pause, std::chrono::seconds(30)));
  }
}

bool has_active_job(const slurm::States& states) {
  return std::ranges::any_of(states, [](const auto& job) { return job.second.is_active(); });
}

}  // namespace

void merge_if_last(const Submission& submission, const Notice& notice) {
  try {
    for (int look = 0; look < looks_to_be_sure; ++look) {
      if (look != 0) std::this_thread::sleep_for(shortest_pause);
      if (std::ranges::any_of(submission.states(),
                              [&](const auto& job) { return may_write_rows(submission, job); }))
        return;
    }
    // Two tasks may end together. Making a folder is atomic even on NFS.
    const fs::path claim = submission.folder() / "merging";
    if (!fs::create_directory(claim)) return;
    merge_parts(submission, std::chrono::minutes(1), notice);  // It holds a GPU while it waits.
    fs::remove(claim);
  } catch (const std::exception& error) {
    notice(fmt::format("warning: this task leaves the merging to the merge job: {}", error.what()));
  }
}

void await(const Submission& submission, const Notice& notice) {
  const slurm::States states = wait_while(has_active_task, submission, notice);
  // The merge job then has nothing to do, but the user's own jobs may depend on it.
  if (submission.parts().empty()) return;
  if (const auto merge = states.find(submission.merge.id);
      merge != states.end() && merge->second.is_active()) {
    if (merge->second.name != "RUNNING") slurm::cancel(submission.merge);
    wait_while(has_active_job, submission, notice);
  }
  merge_parts(submission, lock_timeout, notice);
}

void cancel_jobs(const Submission& submission) {
  const slurm::States states = submission.states();
  // The merge job goes first, since it would start once the array is gone.
  if (const auto merge = states.find(submission.merge.id); merge != states.end() && merge->second.is_active())
    slurm::cancel(submission.merge);
  if (has_active_task(states)) slurm::cancel(submission.array);
}

}  // namespace warpsweep
