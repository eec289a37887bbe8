#pragma once

#include "run/loop.hpp"
#include "run/plan_source.hpp"

namespace warpsweep {

inline Strings hashes_of(const Rows& rows) {
  return each_of(rows, [](const Row& row) { return std::string(row["point"]); });
}

// The one of these hashes that starts with what the user typed. `where` names their origin, for the
// InputError if there is none or more than one.
std::string complete_hash(const Strings& hashes, std::string_view typed, std::string_view where);

// Gives a job for each point of a plan that the user has named by its hash. A search's points are not in the
// plan, so they are looked up among the stored rows.
class ChosenSource final : public JobSource {
 public:
  // Throws InputError for a hash that is of no point of the plan.
  ChosenSource(const Plan& plan, Builds& builds, const Rows& stored, const Strings& hashes, Purpose purpose);

  std::optional<Job> job_of(const Row& row) override;
  void reuse(const Row& /*row*/) override {}  // Run it with ResumeOptions::retry_all.
  std::size_t points_left() const override { return pending_.size(); }
  std::vector<Job> next_batch() override { return std::exchange(pending_, {}); }
  Cells cells_for(const Job& job) override { return search_cells_[job.point.hash()]; }

 private:
  SweepSource whole_;
  Strings hashes_;
  std::vector<Job> pending_;
  std::map<std::string, Cells> search_cells_;  // A searched point keeps its place in its search.
};

// Measures the points of these stored rows again with counters, and stores nothing. The time is taken again
// too, so that it belongs to the same code and GPU as the counters. Returns the new rows by their points'
// hashes.
std::map<std::string, Row, std::less<>> measure_with_counters(Plan plan, const Rows& rows, Session& session);

}  // namespace warpsweep
