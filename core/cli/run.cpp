#include <csignal>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/leaders.hpp"
#include "cli/progress.hpp"
#include "cli/session.hpp"
#include "cli/tally.hpp"
#include "cli/untimed.hpp"
#include "run/supervisor.hpp"

namespace warpsweep {
namespace {

class Reporter final : public Observer {
 public:
  Reporter(const RunOptions& options, bool quiet) : options_(&options), quiet_(quiet) {}

  void notice(const std::string& text) override { say(text); }

  void reused(const Row& row) override {
    ++reused_;
    reused_untimed_ += is_timed(row.status()) ? 0 : 1;
    tally_.add(row.status());
    if (!quiet_) leaders_.add(row);
  }

  void begin(std::size_t points) override {
    if (quiet_) return;
    say(fmt::format("measuring {} on {}{}", counted(points, "point"),
                    options_->target ? options_->target->gpu.name : "the CPU",
                    reused_ == 0 ? "" : fmt::format("; {} reused", counted(reused_, "row"))));
    progress_.begin(points);
  }

  void relaunched(const Point& point, const Outcome& outcome) override {
    relaunches_.announce(outcome.status, point, outcome.message);
  }

  void measured(const Row& row, double share_done) override {
    if (is_timed(row.status())) {
      tally_.add(row.status());
    } else {
      tally_.announce(row.status(), row.point(), row["message"]);
    }
    if (quiet_) return;
    leaders_.add(row);
    progress_.advance(share_done);
  }

  ExitStatus finish() const {
    leaders_.print();
    if (!quiet_)
      say(fmt::format("{}: {} ({})", options_->output.string(), tally_.text(),
                      format_seconds(progress_.seconds())));
    if (reused_untimed_ != 0) {
      say(fmt::format("{} from before went wrong or could not run; --retry-failed tries again",
                      counted(reused_untimed_, "point")));
    }
    return std::max(tally_.exit_status(), relaunches_.exit_status());
  }

 private:
  const RunOptions* options_;
  bool quiet_;
  Tally tally_, relaunches_;
  Leaders leaders_;
  Progress progress_;
  std::size_t reused_ = 0, reused_untimed_ = 0;
};

}  // namespace

ExitStatus run_command(const Names& words) {
  SweepOptions sweep;
  RunOptions run;
  std::string output;
  std::string save_buffers;
  bool quiet = false;
  bool profile = false;
  Options options("run SWEEP.yaml [-o OUT.csv] [OPTIONS]",
                  "Checks and times every point. Running again resumes.");
  options.value("output,o", "OUT.csv", output, "the results file (default results/<sweep's stem>.csv)");
  sweep.declare(options);
  options.flag("fresh", run.fresh, "start empty; the old file goes to OUT.history");
  options.flag("retry-failed", run.retry_failed, "measure again the points whose rows have no time");
  options.flag("fail-fast", run.fail_fast, "stop at the first wrong, failed or timed-out point");
  options.flag("quiet,q", quiet, "show only trouble");
  options.value("save-buffers", "DIR", save_buffers,
                "write each point's inputs and outputs as DIR/<point>/<buffer>.npy");
  options.flag("profile", profile, "launch each point once in an NVTX range, for Nsight; writes no rows");
  const auto files = options.parse(words, 1, 1);
  if (!files) return ExitStatus::fine;

  const fs::path file = files->front();
  run.output = output.empty() ? "results" / file.stem() += ".csv" : fs::path(output);
  run.save_buffers = save_buffers;
  run.record.sweep_file = file;
  run.record.sweep_text = read_sweep_text(file);
  run.record.command = {"warpsweep", "run"};
  run.record.command.insert(run.record.command.end(), words.begin(), words.end());

  std::signal(SIGPIPE, SIG_IGN);  // A night's run outlives whatever reads its progress.
  Session session(sweep);
  const Plan plan = session.plan(file, run.record.sweep_text).plan;
  run.target = session.target_for(plan);
  if (profile) return launch_untimed(plan, session, Purpose::profile, run.save_buffers);
  Reporter reporter(run, quiet);
  run_plan(plan, run, session.worker(), session.builds(), reporter);
  return reporter.finish();
}

}  // namespace warpsweep
