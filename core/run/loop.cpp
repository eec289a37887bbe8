#include "run/loop.hpp"

#include "results/store.hpp"
#include "run/auditor.hpp"
#include "run/compiler_check.hpp"
#include "run/executor.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

// The identity columns that its points may have, and those of the metrics that its sweeps name.
Strings columns_to_store(const Plan& plan) {
  Strings all = plan.columns;
  for (const Sweep& sweep : plan.sweeps) {
    for (const std::string& metric : sweep.settings.counters.value_or(Strings()))
      add_missing(all, {counter_prefix.add_to(metric)});
  }
  return all;
}

class Loop : Auditor::Run {
 public:
  Loop(const Plan& plan, JobSource& source, const RunOptions& options, Session& session, Observer& observer)
      : source_(&source),
        options_(&options),
        notice_(session.notice),
        observer_(&observer),
        builds_(&session.builds),
        stamps_(session.builds, options.target),
        standings_(plan, options.merged_into.value_or(options.output), stamps_, options.resume.any_machine),
        executor_(session, stamps_, options.target ? std::optional(options.target->index) : std::nullopt,
                  options.save_buffers),
        compilers_(plan, session.builds, session.notice),
        auditor_(*this, source, session.notice),
        columns_(columns_to_store(plan)),
        header_(std::make_shared<Header>(results_columns(columns_))),
        record_(options.record) {
    record_.id = unique_name('r');
    record_.started = utc_now();
    record_.target = options.target.value_or(Target());
  }

  // Returns nothing if a plugin has gone over to nvcc, which makes its rows stale. `earlier` keeps the times
  // of the rows that it drops, for the run that then takes its place.
  std::optional<ExitStatus> run(std::vector<EarlierTime>& earlier) {
    for (const EarlierTime& each : earlier) source_->recall(each);
    if (!options_->output.empty()) append(earlier, open_store());
    const DeferStop until_the_row_is_written;
    const std::size_t points = source_->points_left();
    // A shard with nothing to measure is recorded too, since a merge learns from that record that it is
    // whole.
    const bool recorded = store_ && (points != 0 || record_.shard);
    if (recorded) record_run(options_->output, record_);
    bool is_void = false;
    try {
      observer_->begin(*options_, source_->ends_by_time() ? std::nullopt : std::optional(points));
      start_ = std::chrono::steady_clock::now();
      do {
        is_void = !run_batches();
      } while (!is_void && !fails_fast() && !auditor_.finish());
      is_void = is_void || compilers_.finds_difference(true);
    } catch (...) {
      if (store_) record_end_despite_errors();
      throw;
    }
    if (recorded) record_end();
    if (store_ && !recorded) store_->flush();
    if (is_void) return std::nullopt;
    if (!std::ranges::is_sorted(ranks_)) sort_store();
    throw_if_stopped();
    report_shortfalls(source_->shortfalls(), notice_);
    observer_->end();
    return source_->leaves_work() ? ExitStatus::bad_rows : counts_.exit_status();
  }

 private:
  std::vector<EarlierTime> open_store() {
    Table& table = output_.emplace(options_->output).table;
    if (!output_->lock.is_held())
      notice_("warning: the file system of {} has no locks; see that no other run writes it",
              options_->output.string());
    if (!options_->resume.fresh) compilers_.follow(*source_, table.rows);
    const Resumed resumed = resume(*source_, table.rows, standings_, options_->resume);
    compilers_.add_reused(*source_, table.rows, resumed.reused);
    for (const std::size_t i : resumed.reused) {
      counts_.add(table.rows[i].status());
      observer_->reused(table.rows[i]);
    }
    resumed.report(table.rows, notice_);
    record_.reused = resumed.reused.size();
    if (table.rows.size() != resumed.stale.size()) auditor_.note_older_rows();
    ranks_ = resumed.ranks;
    if (standings_.has_changed_a_row()) table.appendable = false;

    Strings changes;
    if (!resumed.stale.empty())
      changes.push_back((options_->resume.fresh ? "dropping " : "replacing ") +
                        counted(resumed.stale.size(), "row"));
    if (table.torn) changes.emplace_back("dropping a last line that was cut short");
    if (const auto& history = store_.emplace(*output_, columns_, resumed.stale).history())
      notice_("{}; the old file is {}", join(changes), history->string());
    return resumed.earlier;
  }

  // Returns false as soon as one of NVRTC's builds proves to differ from nvcc's.
  bool run_batches() {
    // A batch may take 20 MB, so it is cleared before the next is made.
    for (std::vector<Job> batch; !(batch = source_->next_batch()).empty(); batch.clear()) {
      std::span<const Job> unqueued = batch;
      for (const Job& job : batch) {
        throw_if_stopped();
        const std::size_t queued = executor_.compile_ahead(unqueued);
        compilers_.add_upcoming(unqueued.first(queued));
        unqueued = unqueued.subspan(queued);
        // A profiler would show a launch of the wrong code too.
        if (job.purpose == Purpose::profile && compilers_.finds_difference(true)) return false;
        const Stamp stamp = stamps_.of(job);
        auditor_.enter(stamp.problem);
        if (fails_fast()) return true;
        Row row = execute(job, stamp);
        compilers_.add_finished(job, row);
        if (compilers_.finds_difference(false)) return false;
        const bool is_kept = store_ && job.purpose == Purpose::time;
        if (is_kept) keep(job, row);
        if (job.replaces) counts_.remove(job.replaces->status());
        counts_.add(row.status());
        observer_->finished(job, row);
        if (is_kept) row = auditor_.add(job, row);
        source_->record(job, row);
        if (job.share_done > 0) observer_->progress(seconds_left(job.share_done), source_->best_so_far());
        if (fails_fast()) return true;
      }
    }
    return true;
  }

  bool fails_fast() const { return options_->fail_fast && has_stored_a_bad_row_; }

  std::optional<Job> own_job(const Row& row) override {
    std::optional<Job> job = source_->job_of(row);
    return job && stamps_.of(*job).is_of_device(row) ? std::move(job) : std::nullopt;
  }

  Outcome audit(const Job& timed) override {
    throw_if_stopped();
    compilers_.add_winner(timed);
    Job job = timed;
    job.purpose = Purpose::audit;
    return executor_.execute(job, stamps_.of(job));
  }

  void revise(const Row& before, const Row& after) override {
    store_->replace(after);
    has_stored_a_bad_row_ = has_stored_a_bad_row_ || after.status() != before.status();
    if (before["message"] == after["message"] || !own_job(before)) return;
    counts_.remove(before.status());
    counts_.add(after.status());
    observer_->revised(before, after);
  }

  Rows stored_rows() override { return store_->rows(); }

  // Measuring and compiling overlap, so the run ends when the slower of the two does.
  double seconds_left(double share_done) const {
    const double measuring = seconds_since(start_) - executor_.seconds_waited_for_builds();
    return std::max(measuring / share_done - measuring, builds_->queue().seconds_left());
  }

  Row execute(const Job& job, const Stamp& stamp) {
    const std::string started = utc_now();
    auto [status, message, cells] = executor_.execute(job, stamp);
    cells.merge(source_->cells_for(job));
    if (store_ && job.purpose == Purpose::time) {
      cells.merge(standings_.of_new_row(job));
      cells.insert({{"source", stamps_.source_hash(job)}, {"files", stamps_.further_files(job)}});
      cells["opened"] = stamps_.opened_files(job);
    }
    cells.insert(job.point.cells.begin(), job.point.cells.end());
    cells.insert({{"status", name_of(status)}, {"message", message}, {"host", host_}, {"started", started}});
    cells.insert({{"run", record_.id}, {"point", job.point.hash()}, {"problem", stamp.problem}});
    cells.insert({{"build", stamp.build}, {"measure", stamp.measure}, {"device", stamp.device}});
    cells.insert({{"driver", stamp.driver}, {"cpu_threads", stamp.cpu_threads}});
    if (const Parameter* size = job.sweep->plugin.parameter_in("size")) cells["size_unit"] = size->unit;
    return {header_, cells};
  }

  void keep(const Job& job, const Row& row) {
    has_stored_a_bad_row_ = has_stored_a_bad_row_ || is_bad(row.status());
    if (job.replaces) {
      store_->replace(row);
    } else {
      store_->append(row);
      ranks_.push_back(job.rank);
    }
    const PluginSource& source = job.sweep->source;
    const bool has_new_compiler =
        source.is_compiled() &&
        record_.compilers.emplace(job.sweep->plugin.name, builds_->compiler_name(source)).second;
    if (executor_.ceilings() == record_.ceilings && !has_new_compiler) return;
    record_.ceilings = executor_.ceilings();
    record_run(options_->output, record_);
  }

  void record_end() {
    store_->flush();
    record_.ended = utc_now();
    record_.builds_equal_to_nvcc = compilers_.equal_builds();
    record_run(options_->output, record_);
  }

  // The error that ended the run is the one to report, and a full disk would only repeat itself here.
  void record_end_despite_errors() {
    try {
      record_end();
    } catch (const Error& error) {
      notice_("warning: the end of this run is not recorded: {}", error.what());
    }
  }

  void sort_store() {
    store_->sort([&](const Row& row) {
      throw_if_stopped();
      const std::optional<Job> job = own_job(row);
      return job ? std::optional(job->rank) : std::nullopt;
    });
  }

  JobSource* source_;
  const RunOptions* options_;
  Notice notice_;
  Observer* observer_;
  Builds* builds_;
  Stamps stamps_;
  Standings standings_;
  Executor executor_;
  CompilerCheck compilers_;
  Auditor auditor_;
  Strings columns_;
  std::shared_ptr<const Header> header_;
  RunRecord record_;
  std::string host_ = host_name();
  std::optional<LockedOutput> output_;
  std::optional<Store> store_;
  std::vector<std::size_t> ranks_;  // Of the source's rows, in the order in which the file has them.
  StatusCounts counts_;
  bool has_stored_a_bad_row_ = false;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace

void report_shortfalls(const std::vector<JobSource::Shortfall>& shortfalls, const Notice& notice) {
  constexpr std::size_t max_shown = 20;
  for (const auto& [message, leaves_work] : shortfalls | std::views::take(max_shown))
    notice((leaves_work ? "" : "warning: ") + message);
  if (shortfalls.size() > max_shown) notice("{} more searches fall short", shortfalls.size() - max_shown);
}

ExitStatus run_jobs(const Plan& plan, const NewSource& new_source, RunOptions options, Session& session,
                    Observer& observer) {
  for (std::vector<EarlierTime> earlier;; observer.start_again()) {
    if (const auto status = Loop(plan, new_source(), options, session, observer).run(earlier)) return *status;
    // The rows of other plugins stay, and those of this one must be told by their compiler.
    options.resume.fresh = options.resume.any_machine = false;
  }
}

}  // namespace warpsweep
