#include "slurm/ending.hpp"

#include "run/merge.hpp"
#include "slurm/progress.hpp"
#include "system/signals.hpp"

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
      notice("Slurm does not start job {} for now: {}", job, printable(state.reason));
  }
}

void wait_for_tasks(const Submission& submission, const Notice& notice) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::minutes longest_outage(30);
  const Clock::time_point start = Clock::now();
  std::set<std::string> reported;
  int quiet_looks = 0;
  for (Clock::time_point answered = start;;) {
    try {
      const slurm::States states = submission.states();
      answered = Clock::now();
      report_obstacles(states, reported, notice);
      quiet_looks = has_active_task(states) ? 0 : quiet_looks + 1;
      if (quiet_looks == looks_to_be_sure) return;
    } catch (const MachineError& error) {
      if (answered == start || Clock::now() - answered > longest_outage) throw;
      notice("warning: {}", error.what());
    }
    // Ever more rarely, to spare the controller.
    const Clock::duration pause = quiet_looks != 0 ? Clock::duration() : (Clock::now() - start) / 20;
    std::this_thread::sleep_for(std::clamp<Clock::duration>(pause, shortest_pause, std::chrono::seconds(30)));
  }
}

// The right to merge, for file systems without locks. Making a folder is atomic even on NFS.
class Claim : Immovable {
 public:
  explicit Claim(const Submission& submission)
      : path_(submission.folder() / "merging"), is_held_(fs::create_directory(path_)) {}
  ~Claim() {
    std::error_code gone;
    if (is_held_) fs::remove(path_, gone);
  }

  bool is_held() const { return is_held_; }

 private:
  DeferStop until_it_is_given_up_;
  fs::path path_;
  bool is_held_;
};

// `timeout` is how long it waits for another writer of the output, such as a local run.
void merge_and_judge(const Submission& submission, std::chrono::seconds timeout, const Notice& notice) {
  if (Rewrite output(submission.output, timeout); !submission.parts().empty())
    move_parts_into(output, submission.parts(), submission.assignment().points, notice);
  std::string lines;
  const ExitStatus status =
      conclude(submission, [&](std::string_view line) { lines += fmt::format("{}\n", line); });
  make_folders(submission.logs());
  replace_file(submission.verdict(), fmt::format("{}\n{}", static_cast<int>(status), lines));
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
    // Two tasks may end together. This one holds a GPU, so it waits only briefly for the output.
    if (const Claim claim(submission); claim.is_held())
      merge_and_judge(submission, std::chrono::minutes(1), notice);
  } catch (const std::exception& error) {
    notice("warning: this task leaves the merging to the merge job: {}", error.what());
  }
}

void merge_unless_merged(const Submission& submission, const Notice& notice) {
  // A claim that lasts longer is that of a process which was killed.
  const auto stale_at = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  const auto is_merged = [&] { return fs::exists(submission.verdict()) && submission.parts().empty(); };
  for (; !is_merged(); std::this_thread::sleep_for(shortest_pause)) {
    throw_if_stopped();
    if (const Claim claim(submission); claim.is_held() || std::chrono::steady_clock::now() > stale_at)
      return merge_and_judge(submission, std::chrono::minutes(10), notice);
  }
}

void await(const Submission& submission, const Notice& notice) {
  if (submission.tasks == 0) return;
  wait_for_tasks(submission, notice);
  merge_unless_merged(submission, notice);
}

void cancel_jobs(const Submission& submission) {
  const slurm::States states = submission.states();
  // The merge job goes first, since it would start once the array is gone.
  if (const auto merge = states.find(submission.merge.id); merge != states.end() && merge->second.is_active())
    slurm::cancel(submission.merge);
  if (has_active_task(states)) slurm::cancel(submission.array);
}

}  // namespace warpsweep
