// The two commands that launch kernels on this machine: `run` and `check`.
#include <boost/algorithm/string/replace.hpp>
#include <csignal>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/reporter.hpp"
#include "cli/sweep_options.hpp"
#include "results/csv.hpp"
#include "run/chosen_source.hpp"

namespace warpsweep {
namespace {

ExitStatus run_source(const NewSource& source, const Plan& plan, Purpose purpose, RunOptions& run,
                      Session& session) {
  run.target = session.device.target_for(plan);
  run.record.description = plan.description;
  Reporter reporter(purpose == Purpose::time ? "" : purpose == Purpose::check ? "checked" : "launched");
  return run_jobs(plan, source, run, session, reporter);
}

ExitStatus run_plan(const Plan& plan, Purpose purpose, RunOptions& run, Session& session) {
  std::optional<SweepSource> source;
  return run_source(
      [&]() -> JobSource& {
        return source.emplace(plan, session.builds, purpose, !run.save_buffers.empty());
      },
      plan, purpose, run, session);
}

std::string sweep_of_all_variants(const std::string& plugin, Session& session) {
  const fs::path file = session.catalog.find(plugin, "");
  return fmt::format("plugin: '{}'\naxes: {{variant: [{}]}}",
                     boost::replace_all_copy(file.string(), "'", "''"),
                     join(names_of(session.describe({{library_code(file)}}).variants)));
}

}  // namespace

ExitStatus run_command(const Strings& words) {
  SweepOptions sweep;
  RunOptions run;
  std::optional<std::string> output;
  Strings points;
  bool profile = false;
  Options options("warpsweep run SWEEP.yaml [-o OUT.csv] [OPTIONS]",
                  "Checks and times every point. Running again resumes.");
  declare_run_options(options, sweep, run, output);
  declare_shard(options, sweep);
  options.repeated(
      "point", "HASH", points,
      "measure only this point, even if it has a row; HASH is the start of its value in the `point` column");
  options.flag("profile", profile, "launch each point once in an NVTX range, for Nsight; writes no rows");
  const Strings files = options.parse(words, 1, 1);
  if (!points.empty() && run.resume.fresh)
    throw InputError(
        "--fresh would drop the rows of all other points; --point alone measures its point again");

  std::signal(SIGPIPE, SIG_IGN);  // A night's run outlives whatever reads its progress.
  run.record = record_of(files[0], {"warpsweep", "run"}, words);
  Session session(sweep, say, relay);
  const Planned planned = session.plan(files[0], run.record.sweep_text);
  run.record.shard = planned.shard;
  const fs::path results = output_of(output, run.record);
  if (!profile) run.output = results;
  const Purpose purpose = profile ? Purpose::profile : Purpose::time;
  if (points.empty()) return run_plan(planned.plan, purpose, run, session);

  const Rows stored = planned.plan.has_search() && fs::exists(results) ? read_table(results).rows : Rows();
  std::optional<ChosenSource> source;
  const auto new_source = [&]() -> JobSource& {
    return source.emplace(planned.plan, session.builds, stored, points, purpose);
  };
  new_source();  // A wrong hash is named before a missing GPU.
  run.resume.retry_all = true;
  run.record.shard.reset();  // A merge must not take this for a run of the whole shard.
  return run_source(new_source, planned.plan, purpose, run, session);
}

ExitStatus check_command(const Strings& words) {
  SweepOptions sweep{.device = "auto"};
  Options options("warpsweep check PLUGIN|SWEEP.yaml [OPTIONS]",
                  "Tries every variant on awkward sizes and blocks in all memory modes, and times nothing.\n"
                  "A sweep file gives the variants, parameters, defines and rules.");
  declare_sweep_options(options, sweep);
  const Strings names = options.parse(words, 1, 1);

  Session session(sweep, say, relay);
  const std::string& typed = names[0];
  const bool is_sweep = is_sweep_file(typed);
  const std::string text = is_sweep ? read_sweep_text(typed) : sweep_of_all_variants(typed, session);
  RunOptions run;
  return run_plan(session.plan(is_sweep ? typed : "warpsweep check", text, true).plan, Purpose::check, run,
                  session);
}

}  // namespace warpsweep
