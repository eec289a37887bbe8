#include "run/resume.hpp"

#include <unordered_set>

#include "results/join.hpp"

namespace warpsweep {
namespace {

bool is_retried(const Row& row, const Job& job, const ResumeOptions& options) {
  return options.retry_all || (options.retry_failed && !is_timed(row.status())) ||
         (options.retry_doubtful && row.is_doubtful()) ||
         (!job.sweep->search && row["search_stage"] == stage_stopped);
}

// A row with further files can be judged only once its build is there, so those are all compiled side by
// side.
void compile_for_further_files(JobSource& source, const Rows& rows, Stamps& stamps) {
  std::vector<Job> jobs;
  for (const Row& row : rows) {
    if (std::optional<Job> job = row["files"].empty() ? std::nullopt : source.job_of(row))
      jobs.push_back(std::move(*job));
  }
  stamps.start_compiling(jobs);
}

}  // namespace

void Resumed::report(const Rows& rows, const Notice& notice) const {
  OutdatedCounts outdated;
  for (const std::size_t i : outside) outdated.add(rows[i]);
  if (outside.size() != outdated.total())
    notice("keeping {} from other sweeps or devices; --fresh starts empty",
           counted(outside.size() - outdated.total(), "row"));
  outdated.say_they_are_kept(notice);
  std::size_t untimed = 0, doubtful = 0;
  for (const std::size_t i : reused) {
    untimed += is_timed(rows[i].status()) ? 0 : 1;
    doubtful += rows[i].is_doubtful() ? 1 : 0;
  }
  if (untimed != 0)
    notice(counted(untimed, "point") +
           " from before went wrong or could not run; --retry-failed tries again");
  if (doubtful != 0)
    notice(
        "keeping {} with the caveat throttled, shared-gpu or busy-host; --retry-doubtful "
        "measures such rows again",
        counted(doubtful, "row"));
}

Resumed resume(JobSource& source, Rows& rows, Standings& standings, const ResumeOptions& options) {
  Stamps& stamps = standings.stamps();
  if (options.fresh) return {.stale = indices(0, rows.size())};
  compile_for_further_files(source, rows, stamps);
  Resumed result;
  standings.note_local_builds(rows);
  std::unordered_set<RowKey, RowKey::Hasher> seen(rows.size());
  for (std::size_t i = rows.size(); i-- > 0;) {  // Backwards, so that the later of two rows is kept.
    Row& row = rows[i];
    const std::optional<Job> job = source.job_of(row);
    const Stamp stamp = !job ? Stamp() : options.any_machine ? stamps.portable(*job) : stamps.of(*job);
    const auto recall = [&] {
      if (!job || !job->sweep->search || !is_timed(row.status())) return;
      if (const auto time = row.cost(job->sweep->search->by))
        source.recall(result.earlier.emplace_back(job->point.cells, std::string(row["device"]), *time));
    };
    if (!job || !stamp.is_of_device(row)) {
      recall();
      standings.judge(row, job);
      result.outside.push_back(i);
      continue;
    }
    const bool retried = is_retried(row, *job, options);
    if (stamp.matches(row) && !retried && stamps.has_same_files(*job, stamp, row) &&
        !seen.contains(row.key())) {
      standings.adopt(row, *job);
      seen.insert(row.key());
      if (is_of_models(row, options.devices)) {
        result.reused.push_back(i);
        result.ranks.push_back(job->rank);
      } else {
        recall();
        result.of_other_models.push_back(i);
      }
    } else {
      recall();
      if (options.marks_stale) standings.judge(row, job);
      if (retried && stamp.matches(row)) source.retry(row.point());
      result.stale.push_back(i);
    }
  }
  for (auto* list : {&result.reused, &result.stale, &result.outside, &result.of_other_models, &result.ranks})
    std::ranges::reverse(*list);
  for (const std::size_t i : result.reused) source.reuse(rows[i]);
  source.end_resuming();
  return result;
}

}  // namespace warpsweep
