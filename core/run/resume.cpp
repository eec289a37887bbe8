#include "run/resume.hpp"

#include <unordered_set>

namespace warpsweep {

void Resumed::report(const Rows& rows, const Notice& notice) const {
  if (!outside.empty())
    notice(fmt::format("keeping {} from other sweeps or devices; --fresh starts empty",
                       counted(outside.size(), "row")));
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
        fmt::format("keeping {} with the caveat throttled, shared-gpu or busy-host; --retry-doubtful "
                    "measures such rows again",
                    counted(doubtful, "row")));
}

Resumed resume(JobSource& source, const Rows& rows, Stamps& stamps, const ResumeOptions& options) {
  if (options.fresh) return {.stale = indices(0, rows.size())};
  Resumed result;
  std::unordered_set<RowKey, RowKey::Hasher> seen(rows.size());
  for (std::size_t i = rows.size(); i-- > 0;) {  // Backwards, so that the later of two rows is kept.
    const Row& row = rows[i];
    const std::optional<Job> job = source.job_of(row);
    const Stamp stamp = !job ? Stamp() : options.any_machine ? stamps.portable(*job) : stamps.of(*job);
    const bool retried = options.retry_all || (options.retry_failed && !is_timed(row.status())) ||
                         (options.retry_doubtful && row.is_doubtful()) ||
                         (job && !job->sweep->search && row["search_stage"] == stage_stopped);
    if (!job || !stamp.is_of_device(row)) {
      result.outside.push_back(i);
    } else if (stamp.matches(row) && !retried && stamps.has_same_files(*job, stamp, row) &&
               seen.insert(row.key()).second) {
      result.reused.push_back(i);
      result.ranks.push_back(job->rank);
    } else {
      result.stale.push_back(i);
      if (retried && stamp.matches(row)) source.retry(row.point());
    }
  }
  for (auto* list : {&result.reused, &result.stale, &result.outside, &result.ranks})
    std::ranges::reverse(*list);
  for (const std::size_t i : result.reused) source.reuse(rows[i]);
  return result;
}

}  // namespace warpsweep
