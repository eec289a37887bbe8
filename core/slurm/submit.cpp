#include "slurm/submit.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "plan/shards.hpp"
#include "results/join.hpp"
#include "run/merge.hpp"
#include "run/plan_source.hpp"
#include "slurm/ending.hpp"
#include "slurm/queue.hpp"
#include "slurm/task.hpp"
#include "system/shell.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

std::string for_a_shell(const Strings& words) { return join(each_of(words, shell_word), " ") + "\n"; }

// Scripts such as Spack's find their neighbours from their own path, so one is only copied if bash could not
// read it where it is.
fs::path usable_setup(const fs::path& setup, const Submission& submission) {
  const std::string text = read_file(setup);
  const std::string clean = boost::replace_all_copy(std::string(without_bom(text)), "\r\n", "\n");
  if (clean == text) return fs::absolute(setup);
  replace_file(submission.folder() / "setup.sh", clean);
  return submission.folder() / "setup.sh";
}

// All that a user can change to have the tasks run on other models. Clusters may share their file systems.
std::string destination_of(const SubmitOptions& options) {
  Strings words = options.sbatch.clusters();
  if (words.empty()) words.push_back(slurm::local_cluster());
  words.push_back(options.sweep.device);
  append(words, options.sbatch.placing());
  return for_a_shell(words);
}

class Submitter {
 public:
  Submitter(const SubmitOptions& options, Session& session)
      : options_(&options),
        session_(&session),
        plan_(session.plan(options.run.record.sweep_file, options.run.record.sweep_text).plan),
        submission_(Submission::create(options.run.output)),
        destination_(destination_of(options)) {}

  std::string dry_run() {
    const std::optional<Submission> previous = Submission::latest(submission_.output);
    Rows rows = rows_so_far(submission_.output, previous ? previous->parts() : std::vector<fs::path>());
    choose_points(rows, previous);
    session_->notice("would queue {}", summary());
    if (submission_.tasks == 0) return "";
    const JobRequest request = request_with(options_->setup ? fs::absolute(*options_->setup) : "");
    submission_.array.id = "ARRAY";
    return for_a_shell(array_sbatch(submission_, request)) +
           for_a_shell(merge_sbatch(submission_, request.merge_options, request.setup));
  }

  Submission submit() {
    const Strings clusters = slurm::clusters_named(options_->sbatch.clusters());
    const std::size_t max_tasks = slurm::max_array_tasks(clusters);
    make_folders(submission_.output.parent_path());
    const WriterLock one_at_a_time(submission_.home(), {});
    const std::optional<Submission> previous = Submission::latest(submission_.output);
    if (previous && has_active_task(previous->states()))
      throw MachineError("{} is in use by job {}; wait for it, or use `warpsweep-slurm cancel`",
                         submission_.output.string(), previous->array.id);
    if (previous && previous->tasks != 0) merge_unless_merged(*previous, session_->notice);

    Rewrite output(submission_.output);  // Its lock keeps a merge waiting until the output is ready.
    Rows& rows = output.table.rows;
    drop_rows(rows, choose_points(rows, previous));
    arrange(rows, assignment_.points);
    limit_tasks(max_tasks);
    const DeferStop until_the_jobs_are_recorded;
    try {
      make_folders(submission_.folder());
      if (submission_.tasks != 0) write_tasks();
      submission_.save(assignment_);
      submission_.save_destination(destination_, devices_);
      const fs::path setup = options_->setup ? usable_setup(*options_->setup, submission_) : "";
      if (submission_.tasks != 0) queue(submission_, request_with(setup), session_->notice);
      record(output);
    } catch (...) {
      withdraw(clusters);
      throw;
    }
    std::error_code still_open;
    if (previous) fs::remove_all(previous->folder(), still_open);
    if (!options_->run.quiet) announce();
    return submission_;
  }

 private:
  // Returns the rows to drop.
  std::vector<std::size_t> choose_points(Rows& rows, const std::optional<Submission>& previous) {
    SweepSource& source = source_.emplace(plan_, session_->builds);
    Stamps stamps(session_->builds);
    Standings standings(plan_, options_->run.output, stamps, true);
    if (previous) devices_ = previous->devices_at(destination_);
    ResumeOptions reuse = options_->run.resume;
    reuse.any_machine = true;
    reuse.devices = devices_;
    const Resumed resumed = resume(source, rows, standings, reuse);
    resumed.report(rows, session_->notice);
    of_other_models_ = each_of(resumed.of_other_models, [&](std::size_t i) { return rows[i]; });
    assignment_.points = source.point_hashes();
    assignment_.tasks.resize(assignment_.points.size());
    for (const std::size_t i : resumed.outside) {
      if (rows[i].is_searched()) assignment_.others.emplace_back(rows[i]["point"]);
    }
    places_ = source.listed.pending();
    points_ = places_.size();
    std::vector<JobSource::Shortfall> shortfalls;
    for (const SearchRows& search : source.searches.all()) {
      const std::size_t left = search.jobs_left();
      if (left == 0) {
        if (const auto shortfall = search.shortfall(false)) shortfalls.push_back(*shortfall);
        continue;
      }
      unfinished_searches_.emplace_back(&search, left);
      append(places_, search.space().entries());
      points_ += left;
    }
    report_shortfalls(shortfalls, session_->notice);
    std::ranges::sort(places_);
    reused_rows_ = resumed.reused.size();
    other_rows_ = resumed.outside.size() + of_other_models_.size();
    pending_ = plan_.subset(places_);
    submission_.tasks = std::min(options_->shards, Shards::most(pending_));
    if (!options_->run.save_buffers.empty() && reused_rows_ != 0)
      session_->notice("warning: only the points that are measured save their buffers; --fresh measures all");
    return resumed.stale;
  }

  void limit_tasks(std::size_t most) {
    if (submission_.tasks <= most) return;
    if (most == 0)
      throw MachineError(
          "this cluster allows no job arrays; use `warpsweep run --shard` in jobs of your own");
    submission_.tasks = most;
    session_->notice("using {}, the most that an array may have on this cluster", counted(most, "task"));
  }

  std::vector<Cells> retried_in(std::size_t task) const {
    std::vector<Cells> points;
    for (const auto& [search, left] : unfinished_searches_) {
      if (assignment_.tasks[search->space().entries()[0]] != task) continue;
      for (const Configuration& each : search->demanded())
        points.push_back(search->space().point_of(each).cells);
    }
    return points;
  }

  std::vector<EarlierTime> earlier_in(std::size_t task) const {
    std::vector<EarlierTime> all;
    for (const auto& [search, left] : unfinished_searches_) {
      if (assignment_.tasks[search->space().entries()[0]] != task) continue;
      for (const auto& [device, times] : search->earlier.all()) {
        for (const auto& [configuration, time] : times)
          all.push_back({search->space().point_of(configuration).cells, device, time});
      }
    }
    return all;
  }

  // A task's part starts with the rows that it may resume from: those of its searches so far, and those that
  // its points have on other models.
  void hand_over_rows(Stamps& stamps) {
    std::map<std::size_t, Rows> known;
    std::map<std::string, std::set<std::size_t>, std::less<>> searchers;  // The tasks of each problem.
    for (const auto& [search, left] : unfinished_searches_) {
      const std::size_t entry = search->space().entries()[0], task = *assignment_.tasks[entry];
      const std::string problem = stamps.problem_hash({&plan_.sweep_of(entry), plan_.point(entry)});
      searchers[problem].insert(task);
      assignment_.points.insert(assignment_.points.end(), left, problem);
      assignment_.tasks.resize(assignment_.points.size(), task);
      for (const auto& [configuration, result] : search->all()) known[task].push_back(result.row);
    }
    for (const Row& row : of_other_models_) {
      std::set<std::size_t> tasks = searchers[std::string(row["problem"])];
      if (const auto job = source_->listed.job_of(row); job && assignment_.tasks[job->rank])
        tasks.insert(*assignment_.tasks[job->rank]);
      for (const std::size_t task : tasks) known[task].push_back(row);
    }
    for (const auto& [task, rows] : known) {
      Strings columns = rows[0].header().names();
      add_missing(columns, plan_.columns);
      write_table(submission_.part(task), Header(results_columns(columns)), join_rows(rows).rows);
    }
  }

  JobRequest request_with(const fs::path& setup) const {
    const std::size_t rows = points_ + reused_rows_ + other_rows_;
    return {task_options(pending_, rows, options_->sbatch), merge_options(rows, options_->sbatch),
            options_->at_once, setup};
  }

  void write_tasks() {
    const RunOptions& run = options_->run;
    replace_file(submission_.sweep_copy(), run.record.sweep_text);
    Plan frozen = pending_;
    snapshot_of(submission_).take(frozen, session_->builds);

    write_sweeps(submission_, frozen);

    const Shards shards(frozen, submission_.tasks);
    Stamps stamps(session_->builds);
    for (std::size_t task = 0; task < submission_.tasks; ++task) {
      throw_if_stopped();
      const Shard shard = shards[task];
      for (const std::size_t place : std::span(places_).subspan(shard.first, shard.points))
        assignment_.tasks[place] = task;
      write_task(submission_.task_file(task),
                 {.plan = shard_of(frozen, shard),
                  .contents = hash_of_contents(pending_, shard, stamps),
                  .retried = retried_in(task),
                  .earlier = earlier_in(task),
                  .sweep_file = run.record.sweep_file,
                  .command = run.record.command,
                  .device = options_->sweep.device,
                  .save_buffers = run.save_buffers.empty() ? "" : fs::absolute(run.save_buffers),
                  .fail_fast = run.fail_fast,
                  .quiet = run.quiet});
    }
    hand_over_rows(stamps);
  }

  // The output is rewritten only after Slurm has accepted the jobs, so that a refused submission leaves it
  // unchanged.
  void record(const Rewrite& output) {
    Strings columns = output.columns();
    add_missing(columns, plan_.columns);
    if (const auto history = output.commit(columns, output.table.rows))
      session_->notice("dropping the rows that are to be measured again; the old file is {}",
                       history->string());
    submission_.save_as_latest();
  }

  void withdraw(const Strings& clusters) const {
    if (submission_.tasks != 0) withdraw_jobs(submission_, clusters);
    std::error_code not_empty;
    fs::remove_all(submission_.folder(), not_empty);
    fs::remove(submission_.logs(), not_empty);
    fs::remove(submission_.home(), not_empty);
  }

  std::string summary() const {
    const bool may_reuse = submission_.tasks != 0 && !of_other_models_.empty();
    return fmt::format("{} in {}{}{}",
                       source_->ends_by_time() ? "searches that end by time" : counted(points_, "point"),
                       counted(submission_.tasks, "task"),
                       reused_rows_ == 0 ? "" : fmt::format("; {} reused", counted(reused_rows_, "row")),
                       may_reuse ? fmt::format(" (with {} to reuse on the same device model)",
                                               counted(of_other_models_.size(), "row"))
                                 : "");
  }

  void announce() const {
    if (submission_.tasks == 0)
      return session_->notice("every point has its row, so nothing is queued; --fresh measures all");
    const std::string& merge = submission_.merge.id;
    session_->notice("queued {} as job {}{}", summary(), submission_.array.id,
                     merge.empty() ? "" : fmt::format(", followed by the merge job {}", merge));
  }

  const SubmitOptions* options_;
  Session* session_;
  Plan plan_;
  Submission submission_;
  std::string destination_;
  NameSet devices_;  // The models that the tasks of earlier submissions have got there.
  Rows of_other_models_;
  Assignment assignment_;
  Plan pending_;
  std::vector<std::size_t> places_;  // Where the pending points are in the whole plan.
  std::optional<SweepSource> source_;
  std::vector<std::pair<const SearchRows*, std::size_t>> unfinished_searches_;  // With their points left.
  std::size_t points_ = 0, reused_rows_ = 0, other_rows_ = 0;
};

}  // namespace

Submission submit(const SubmitOptions& options, Session& session) {
  return Submitter(options, session).submit();
}

std::string dry_run(const SubmitOptions& options, Session& session) {
  return Submitter(options, session).dry_run();
}

}  // namespace warpsweep
