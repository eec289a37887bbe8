// Decides which stored rows still answer a source's points. Running, submitting and merging share this rule.
#pragma once

#include "run/standing.hpp"

namespace warpsweep {

struct ResumeOptions {
  bool fresh = false;              // No row is kept.
  bool retry_failed = false;       // A row without a time is not kept.
  bool retry_doubtful = false;     // A row that something else on the machine may have slowed is not kept.
  bool retry_all = false;          // No row of the source's points is kept.
  bool any_machine = false;        // Rows from another device, driver or compiler are kept too.
  bool marks_stale = false;        // The caller keeps the stale rows, so they are marked like those outside.
  std::optional<NameSet> devices;  // Limits `any_machine` to these models.
};

// Each list holds positions of rows, in ascending order.
struct Resumed {
  std::vector<std::size_t> reused;
  std::vector<std::size_t> stale;    // Of the source's points, but no longer right, or repeated later.
  std::vector<std::size_t> outside;  // They are of other points, or of other device models.
  // These are still right, but their models are not among ResumeOptions::devices.
  std::vector<std::size_t> of_other_models;
  std::vector<std::size_t> ranks;    // The rank of each reused row's job.
  std::vector<EarlierTime> earlier;  // Of the source's searches, from the rows that are not reused.

  // Says how many rows are kept although they are outdated, outside the source, without a time, or doubtful.
  void report(const Rows& rows, const Notice& notice) const;
};

// A row that was skipped without a GPU has no model, so it matches every model.
inline bool is_of_models(const Row& row, const std::optional<NameSet>& devices) {
  return !devices || row["device"].empty() || devices->contains(row["device"]);
}

// Tells the source which rows it can reuse, and brings the standing of the rows that stay up to date.
Resumed resume(JobSource& source, Rows& rows, Standings& standings, const ResumeOptions& options);

}  // namespace warpsweep
