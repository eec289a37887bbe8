#include <csignal>

#include "cli/commands.hpp"
#include "cli/reporter.hpp"
#include "cli/run_flags.hpp"
#include "cli/untimed.hpp"

namespace warpsweep {

ExitStatus run_command(const Strings& words) {
  RunFlags flags;
  bool profile = false;
  Options options("warpsweep run SWEEP.yaml [-o OUT.csv] [OPTIONS]",
                  "Checks and times every point. Running again resumes.");
  flags.declare(options);
  flags.sweep.declare_shard(options);
  options.flag("profile", profile, "launch each point once in an NVTX range, for Nsight; writes no rows");
  const auto files = options.parse(words, 1, 1);
  if (!files) return ExitStatus::fine;

  std::signal(SIGPIPE, SIG_IGN);  // A night's run outlives whatever reads its progress.
  const fs::path file = files->front();
  RunRecord record{.sweep_file = file, .sweep_text = read_sweep_text(file), .command = {"warpsweep", "run"}};
  record.command.insert(record.command.end(), words.begin(), words.end());
  Session session(flags.sweep);
  const Planned planned = session.plan(file, record.sweep_text);
  if (profile) return launch_untimed(planned.plan, session, Purpose::profile, flags.save_buffers);

  record.shard = planned.shard;
  const RunOptions run{.output = flags.output_for(file, planned.shard),
                       .target = session.target_for(planned.plan),
                       .fresh = flags.fresh,
                       .retry_failed = flags.retry_failed,
                       .fail_fast = flags.fail_fast,
                       .save_buffers = flags.save_buffers,
                       .record = record};
  Reporter reporter(run, flags.quiet);
  run_plan(planned.plan, run, session.worker(), session.builds(), reporter);
  return reporter.finish();
}

}  // namespace warpsweep
