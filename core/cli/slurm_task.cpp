#include <csignal>

#include "batch/task.hpp"
#include "cli/console.hpp"
#include "cli/reporter.hpp"
#include "cli/session.hpp"
#include "cli/slurm.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

constexpr int early_warning = SIGUSR1;

// The warning of a time limit is held back until a row is written. A point that needs more than the limit
// then ends its task, instead of being requeued for ever.
class TaskReporter final : public Reporter {
 public:
  using Reporter::Reporter;

  void begin(std::size_t points) override {
    left_ = points;
    Reporter::begin(points);
  }

  void measured(const Row& row, double share_done) override {
    Reporter::measured(row, share_done);
    hold_back(early_warning, --left_ == 0);
  }

 private:
  std::size_t left_ = 0;
};

// They loaded at submission, so a failure here is the node's, and must not become the points' rows.
void require_working_plugins(const Plan& plan, Session& session) {
  std::set<std::uint32_t> seen;
  for (const Plan::Entry& entry : plan.entries) {
    try {
      if (seen.insert(entry.sweep).second) session.describe(plan.sweeps[entry.sweep].source);
    } catch (const InputError& error) {
      throw MachineError("a plugin that worked at submission does not here; does it need --setup?\n{}",
                         error.what());
    }
  }
}

ExitStatus measure(const Submission& submission, std::size_t index) {
  const Task task = read_task(submission.task_file(index));
  say(fmt::format("{}: task {} starts on {}, with CUDA_VISIBLE_DEVICES={}", utc_now(), index, host_name(),
                  environment_variable("CUDA_VISIBLE_DEVICES")));
  if (!environment_variable("WARPSWEEP_SETUP_FAILED").empty())
    throw MachineError("the last command of the --setup file failed, so nothing is measured");
  Session session({.device = task.device});
  require_working_plugins(task.plan, session);
  if (Stamps(task.plan, session.builds()).fingerprint(0, task.plan.size()) != task.fingerprint)
    throw MachineError("an input file or a linked library has changed since submission; submit again");

  const RunOptions run{.output = submission.part(index),
                       .target = session.target_for(task.plan),
                       .fail_fast = task.fail_fast,
                       .any_machine = true,
                       .save_buffers = task.save_buffers,
                       .record = {.sweep_file = task.sweep_file,
                                  .sweep_text = read_file(submission.sweep_copy()),
                                  .command = task.command}};
  TaskReporter reporter(run, task.quiet);
  run_plan(task.plan, run, session.worker(), session.builds(), reporter);
  return reporter.finish();
}

}  // namespace

ExitStatus task_job(const Strings& words) {
  hold_back(early_warning, true);
  if (!environment_variable("WARPSWEEP_WARNED").empty()) std::raise(early_warning);  // During --setup.
  if (words.size() != 2) throw InputError("this is for the jobs of warpsweep-slurm submit");

  const Submission submission{.output = words[0], .name = words[1]};
  const std::size_t index = slurm::own_task();
  submission.save_exit_status(index, std::nullopt);
  const DeferStop until_the_status_is_saved;
  try {
    const ExitStatus status = measure(submission, index);
    submission.save_exit_status(index, static_cast<int>(status));
    return status;
  } catch (const Error& error) {
    submission.save_exit_status(index, static_cast<int>(error.status()));
    throw;
  } catch (const Stopped& stopped) {
    submission.save_exit_status(index, stopped.exit_status());
    if (stopped.signal != early_warning) throw;
    say("the time limit is near: the rows are saved, and this task goes back into the queue");
    slurm::requeue_own_task();
    throw;
  }
}

}  // namespace warpsweep
