#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "batch/queue.hpp"
#include "batch/requests.hpp"
#include "batch/task.hpp"
#include "cli/console.hpp"
#include "cli/slurm.hpp"
#include "cli/submit_options.hpp"
#include "cli/tally.hpp"
#include "results/join.hpp"
#include "results/reconcile.hpp"
#include "results/store.hpp"
#include "sweep/shards.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

std::string for_a_shell(Strings words) {
  for (std::string& word : words) {
    if (word.empty() || !is_plain_to_a_shell(word))
      word = "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
  }
  return join(words, " ") + "\n";
}

// Scripts such as Spack's find their neighbours from their own path, so one is only copied if bash could not
// read it where it is.
fs::path usable_setup(const fs::path& setup, const Submission& submission) {
  const std::string text = read_file(setup);
  const std::string clean = boost::replace_all_copy(std::string(without_bom(text)), "\r\n", "\n");
  if (clean == text) return fs::absolute(setup);
  replace_file(submission.folder() / "setup.sh", clean);
  return submission.folder() / "setup.sh";
}

class Submitter {
 public:
  explicit Submitter(const SubmitOptions& options)
      : options_(&options),
        session_(options.sweep),
        text_(read_sweep_text(options.file)),
        plan_(session_.plan(options.file, text_).plan),
        submission_(Submission::create(options.output_for(options.file))) {}

  void dry_run() {
    choose_points(rows_so_far(submission_.output, Submission::latest(submission_.output)));
    say(fmt::format("would queue {}", summary()));
    if (submission_.tasks == 0) return;
    const JobRequest request = request_with(options_->setup ? fs::absolute(*options_->setup) : "");
    submission_.array.id = "ARRAY";
    print(for_a_shell(array_sbatch(submission_, request)));
    print(for_a_shell(merge_sbatch(submission_, request.merge_options)));
  }

  Submission submit() {
    if (const std::size_t most = slurm::max_array_size(); options_->shards > most)
      throw InputError("--shards {} is too large an array: this cluster's MaxArraySize is {}",
                       options_->shards, most);
    make_folders(submission_.output.parent_path());
    const WriterLock one_at_a_time(submission_.home(), {});
    const std::optional<Submission> previous = Submission::latest(submission_.output);
    if (previous && previous->is_active()) {
      throw MachineError("{} is in use by job {}; wait for it, or use `warpsweep-slurm cancel`",
                         submission_.output.string(), previous->array.id);
    }
    if (previous) merge_parts(*previous);

    Store store(submission_.output);  // Its lock keeps the merge job waiting until the output is ready.
    Rows rows = store.take_rows();
    drop_rows(rows, choose_points(rows));
    arrange(rows, assignment_.points);
    const DeferStop until_the_jobs_are_recorded;
    try {
      if (submission_.tasks != 0) prepare_and_queue();
      record(store, rows);
    } catch (...) {
      withdraw();
      throw;
    }
    std::error_code still_open;
    if (previous) fs::remove_all(previous->folder(), still_open);
    if (!options_->quiet) announce();
    return submission_;
  }

 private:
  // Returns the rows to drop.
  std::vector<std::size_t> choose_points(const Rows& rows) {
    const Rows none;
    const auto stamp_of = [&](std::size_t index) { return stamps_.anywhere(index, plan_.point(index)); };
    const auto usable = [&](const Row& row) { return !options_->retry_failed || is_timed(row.status()); };
    const Reconciled found = reconcile(options_->fresh ? none : rows, plan_.size(), stamp_of, usable);
    for (std::size_t index = 0; index < plan_.size(); ++index) {
      assignment_.points.push_back(plan_.point(index).hash());
      if (!found.row_of_point[index]) places_.push_back(index);
    }
    assignment_.tasks.resize(plan_.size());
    other_rows_ = found.outside.size();
    pending_ = plan_.subset(places_);
    submission_.tasks = std::min(options_->shards, places_.size());
    const auto untimed = std::ranges::count_if(
        found.row_of_point, [&](const auto& row) { return row && !is_timed(rows[*row].status()); });
    if (untimed != 0) say(untimed_from_before(static_cast<std::size_t>(untimed)));
    if (!found.outside.empty())
      say(fmt::format("keeping {} of other points; --fresh starts empty",
                      counted(found.outside.size(), "row")));
    if (!options_->save_buffers.empty() && places_.size() != plan_.size())
      say("warning: only the points that are measured save their buffers; --fresh measures all");
    return options_->fresh ? indices(0, rows.size()) : found.stale;
  }

  JobRequest request_with(const fs::path& setup) const {
    return {task_options(pending_, options_->sbatch),
            merge_options(plan_.size() + other_rows_, options_->sbatch), options_->at_once, setup};
  }

  void prepare_and_queue() {
    make_folders(submission_.folder());
    replace_file(submission_.sweep_copy(), text_);
    Plan frozen = pending_;
    snapshot_of(submission_).add_program();
    snapshot_of(submission_).add_plugins(frozen, session_.builds());

    const Shards shards(frozen, submission_.tasks);
    Stamps stamps(pending_, session_.builds());
    for (std::size_t task = 0; task < submission_.tasks; ++task) {
      throw_if_stopped();
      const Shard shard = shards[task];
      for (const std::size_t place : std::span(places_).subspan(shard.first, shard.points))
        assignment_.tasks[place] = task;
      write_task(submission_.task_file(task),
                 {.plan = shard_of(frozen, shard),
                  .fingerprint = stamps.fingerprint(shard.first, shard.points),
                  .sweep_file = options_->file,
                  .command = options_->command,
                  .device = options_->sweep.device,
                  .save_buffers = options_->save_buffers.empty() ? "" : fs::absolute(options_->save_buffers),
                  .fail_fast = options_->fail_fast,
                  .quiet = options_->quiet});
    }
    queue(submission_, request_with(options_->setup ? usable_setup(*options_->setup, submission_) : ""), say);
  }

  // Only now, so that a refused submission leaves the output as it was.
  void record(Store& store, const Rows& rows) {
    make_folders(submission_.folder());
    submission_.save(assignment_);
    Strings columns = store.columns();
    columns.insert(columns.end(), plan_.columns.begin(), plan_.columns.end());
    if (const auto history = store.replace(columns, rows))
      say(fmt::format("dropping the rows that are to be measured again; the old file is {}",
                      history->string()));
    submission_.save_as_latest();
  }

  void withdraw() const {
    if (!submission_.merge.id.empty()) {
      slurm::cancel(submission_.merge);
      slurm::cancel(submission_.array);
    }
    std::error_code not_empty;
    fs::remove_all(submission_.folder(), not_empty);
    fs::remove(submission_.logs(), not_empty);
    fs::remove(submission_.home(), not_empty);
  }

  std::string summary() const {
    const std::size_t reused = plan_.size() - pending_.size();
    return fmt::format("{} in {}{}", counted(pending_.size(), "point"), counted(submission_.tasks, "task"),
                       reused == 0 ? "" : fmt::format("; {} reused", counted(reused, "row")));
  }

  void announce() const {
    if (submission_.tasks == 0)
      return say("every point has its row, so nothing is queued; --fresh measures all");
    say(fmt::format("queued {}. Job {} measures, and job {} merges", summary(), submission_.array.id,
                    submission_.merge.id));
  }

  const SubmitOptions* options_;
  Session session_;
  std::string text_;
  Plan plan_;
  Stamps stamps_{plan_, session_.builds()};
  Submission submission_;
  Assignment assignment_;
  Plan pending_;
  std::vector<std::size_t> places_;  // Of the pending points, in the whole plan.
  std::size_t other_rows_ = 0;
};

}  // namespace

ExitStatus submit_command(const Strings& words) {
  const std::optional<SubmitOptions> options = read_submit_options(words);
  if (!options) return ExitStatus::fine;
  if (options->dry_run) {
    Submitter(*options).dry_run();
    return ExitStatus::fine;
  }
  const Submission submission = Submitter(*options).submit();
  throw_if_stopped();
  if (submission.tasks != 0) print(submission.merge.id + "\n");
  if (!options->wait) return ExitStatus::fine;
  if (!options->quiet && submission.tasks != 0) say("waiting; if this is interrupted, the jobs go on");
  await(submission);
  return conclude(submission);
}

}  // namespace warpsweep
