#include "slurm/task.hpp"

#include "model/fields.hpp"
#include "run/plan_source.hpp"
#include "slurm/ending.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"

namespace warpsweep {

void save(auto& archive, const ValuePool& pool) {
  archive(Strings(pool.texts().begin(), pool.texts().end()));
}

void load(auto& archive, ValuePool& pool) {
  Strings texts;
  archive(texts);
  for (const std::string& text : texts) pool.add(text);
}

void save(auto& archive, const Location& where) {
  archive(std::string(where.origin), where.line, where.column);
}

void load(auto& archive, Location& where) {
  std::string origin;
  archive(origin, where.line, where.column);
  where.origin = lasting(origin);
}

void serialize(auto& archive, AxisType& type) { archive(static_cast<Parameter&>(type), type.column); }

// The sweeps and the pool are the same for all tasks, and have a file of their own.
void serialize(auto& archive, Plan& plan) {
  auto& [file, description, cpu_only, columns, sweeps, problems, entries, values, pool] = plan;
  archive(file, description, cpu_only, columns, problems, entries, values);
}

WARPSWEEP_FIELDS(Code, kind, file, compile_time, takes_defines)
WARPSWEEP_FIELDS(Relocation, from, to)
WARPSWEEP_FIELDS(PluginSource, codes, flags, libraries, folder, relocation, declaration, compiler)
WARPSWEEP_FIELDS(SearchSettings, points, seconds, seed, by, cover)
WARPSWEEP_FIELDS(Sample, count, seed, where)
WARPSWEEP_FIELDS(ValueList::Run, start, first, step, count)
WARPSWEEP_FIELDS(Axis, type, values, where)
WARPSWEEP_FIELDS(AxisGroups, groups, where, has_block_parts)
WARPSWEEP_FIELDS(ProblemWeights, columns, of_problem)
WARPSWEEP_FIELDS(Rule, label, where, columns, test, reads_derived)
WARPSWEEP_FIELDS(Sweep, source, plugin, settings, search, sample, axes, written_axes, weights, rules, start,
                 search_where, is_strict)
WARPSWEEP_FIELDS(Plan::Entry, row, sweep, problem)
WARPSWEEP_FIELDS(EarlierTime, point, device, time)
WARPSWEEP_FIELDS(Task, plan, contents, retried, earlier, sweep_file, command, device, save_buffers, fail_fast,
                 quiet)

namespace {

constexpr int early_warning = SIGUSR1;

// The warning of a time limit is held back until a row is written, and again once the last row is. A point
// that needs more than the limit then ends its task, instead of being requeued for ever.
struct TaskSource final : SweepSource {
  using SweepSource::SweepSource;

  void record(const Job& job, const Row& row) override {
    SweepSource::record(job, row);
    if (job.purpose == Purpose::time) hold_back(early_warning, job.share_done == 1);
  }
  std::vector<Job> next_batch() override {
    std::vector<Job> batch = SweepSource::next_batch();
    has_ended = batch.empty();
    return batch;
  }

  bool has_ended = false;
};

void read_values(const fs::path& path, auto&... values) {
  try {
    std::istringstream stream(read_file(path));
    cereal::BinaryInputArchive{stream}(values...);
  } catch (const cereal::Exception&) {
    throw MachineError("{} was cut short, as by a full disk; submit again", path.string());
  }
}

// The plugins loaded at submission, so a failure here is the node's, and must not become the points' rows.
void require_working_plugins(const Plan& plan, Session& session) {
  std::set<std::uint32_t> seen;
  for (const Plan::Entry& entry : plan.entries) {
    try {
      const PluginSource& source = plan.sweeps[entry.sweep].source;
      if (!seen.insert(entry.sweep).second) continue;
      if (source.library() != nullptr) session.describe(source);
      for (const DeclaredVariant& variant : source.declaration.variants)
        session.builds.built(default_build(source, variant));
    } catch (const InputError& error) {
      throw MachineError(
          "a plugin that worked at submission fails on this node; if it needs modules or libraries, load "
          "them in a --setup file\n{}",
          error.what());
    }
  }
}

ExitStatus measure(const Submission& submission, std::size_t index, Observer& observer, const Notice& notice,
                   const Notice& relay) {
  Task task;
  read_values(submission.task_file(index), task);
  read_values(submission.sweeps_file(), task.plan.sweeps, *task.plan.pool);
  notice("{}: task {} starts on {}, with CUDA_VISIBLE_DEVICES={}", utc_now(), index, host_name(),
         environment_variable("CUDA_VISIBLE_DEVICES"));
  if (!environment_variable("WARPSWEEP_SETUP_FAILED").empty())
    throw MachineError("the last command of the --setup file failed, so nothing is measured");
  Session session({.device = task.device}, notice, relay);
  require_working_plugins(task.plan, session);
  if (Stamps stamps(session.builds);
      hash_of_contents(task.plan, {.points = task.plan.size()}, stamps) != task.contents)
    throw MachineError("an input file or a linked library has changed since submission; submit again");

  const std::optional<Target> target = session.device.target_for(task.plan);
  submission.note_devices(index, target ? NameSet{cpu_model(), target->gpu.name} : NameSet{cpu_model()});
  const ResumeOptions reuse{.any_machine = true, .devices = submission.devices(index)};
  const RunOptions run{.output = submission.part(index),
                       .merged_into = submission.output,
                       .target = target,
                       .resume = reuse,
                       .fail_fast = task.fail_fast,
                       .quiet = task.quiet,
                       .save_buffers = task.save_buffers,
                       .record = {.sweep_file = task.sweep_file,
                                  .sweep_text = read_file(submission.sweep_copy()),
                                  .description = task.plan.description,
                                  .command = task.command}};
  std::optional<TaskSource> source;
  const auto new_source = [&]() -> JobSource& {
    source.emplace(task.plan, session.builds, Purpose::time, !run.save_buffers.empty());
    for (const Cells& point : task.retried) source->retry({point});
    for (const EarlierTime& each : task.earlier) source->recall(each);
    return *source;
  };
  const ExitStatus status = run_jobs(task.plan, new_source, run, session, observer);
  if (task.plan.has_search() && source->has_ended && !source->leaves_work())
    submission.note_searches_ended(index);
  for (const auto& [message, leaves_work] : source->shortfalls()) {
    if (leaves_work) submission.save_error(index, message);
  }
  return status;
}

}  // namespace

void write_sweeps(const Submission& submission, const Plan& plan) {
  OutputFile(submission.sweeps_file(), OutputFile::Mode::truncate)
      .write(to_bytes(plan.sweeps) + to_bytes(*plan.pool));
}

void write_task(const fs::path& path, const Task& task) {
  OutputFile(path, OutputFile::Mode::truncate).write(to_bytes(task));
}

std::string hash_of_contents(const Plan& plan, const Shard& shard, Stamps& stamps) {
  Hash hash;
  for (const std::size_t index : indices(shard.first, shard.points)) {
    const Stamp stamp = stamps.portable({&plan.sweep_of(index), plan.point(index)});
    hash.add(stamp.problem).add(code_part(stamp.build));
  }
  return hash.text('f');
}

ExitStatus run_task(const Submission& submission, Observer& observer, const Notice& notice,
                    const Notice& relay) {
  hold_back(early_warning, true);
  if (!environment_variable("WARPSWEEP_WARNED").empty())
    std::raise(early_warning);  // It came during --setup.
  const std::size_t index = slurm::own_task();
  submission.save_exit_status(index, std::nullopt);
  submission.save_error(index, "");
  fs::remove(submission.verdict());  // Someone may have requeued this task after the merge.
  const DeferStop until_the_status_is_saved;
  try {
    const ExitStatus status = measure(submission, index, observer, notice, relay);
    submission.save_exit_status(index, static_cast<int>(status));
    merge_if_last(submission, notice);
    return status;
  } catch (const Error& error) {
    submission.save_error(index, error.what());
    submission.save_exit_status(index, static_cast<int>(error.status()));
    merge_if_last(submission, notice);
    throw;
  } catch (const Stopped& stopped) {
    submission.save_exit_status(index, stopped.exit_status());
    if (stopped.signal != early_warning) throw;
    notice("the time limit is near: the rows are saved, and this task goes back into the queue");
    slurm::requeue_own_task();
    throw;
  }
}

}  // namespace warpsweep
