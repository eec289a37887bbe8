#include "record/replayer.hpp"

#include "run/loop.hpp"
#include "run/plan_source.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

struct LastRow final : Observer {
  void finished(const Job& /*job*/, const Row& finished) override { row = finished; }
  void revised(const Row& /*before*/, const Row& after) override { row = after; }

  std::optional<Row> row;
};

Row run_only_point(const fs::path& sweep, Purpose purpose, RunOptions options) {
  throw_if_stopped();
  const Notice unheard = [](std::string_view) {};  // This form of the sweep may yet be dropped.
  Session session({}, unheard, unheard);
  const Plan plan = session.plan(sweep, read_sweep_text(sweep)).plan;
  options.target = session.device.target_for(plan);
  std::optional<SweepSource> source;
  LastRow last;
  run_jobs(
      plan, [&]() -> JobSource& { return source.emplace(plan, session.builds, purpose); }, std::move(options),
      session, last);
  return last.row.value();
}

}  // namespace

// Only a stored row is audited, so this run has a results file.
Replayed GpuReplayer::judge(const fs::path& sweep) const {
  using enum Replayed::Verdict;
  try {
    const TemporaryFolder results(sweep.parent_path());
    const Row row = run_only_point(sweep, Purpose::time, {.output = results.path() / "replay.csv"});
    if (row.status() == Status::ok && !row.has(Caveat::weak_check)) return {matches};
    return {row.status() == Status::ok        ? matches
            : row.status() == Status::skipped ? not_run
                                              : differs,
            std::string(row["message"]), row["audit"] == audit_failed};
  } catch (const InputError& error) {
    return {differs, error.what()};
  } catch (const MachineError& error) {
    return {not_run, error.what()};
  } catch (const Stopped&) {
    return {not_run, "warpsweep was stopped"};
  }
}

// A fault of the sweep itself is told by judge().
std::optional<fs::path> GpuReplayer::launch(const fs::path& sweep, const fs::path& folder) const {
  try {
    const Row row = run_only_point(sweep, Purpose::profile, {.save_buffers = folder});
    if (row.status() == Status::skipped) throw MachineError("{}", row["message"]);
    return row.status() == Status::unchecked ? std::optional(folder / row["point"]) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const Stopped&) {
    throw MachineError("warpsweep was stopped");
  }
}

}  // namespace warpsweep
