#pragma once

#include "run/search_source.hpp"

namespace warpsweep {

// Gives a job for each listed point of a plan that has no row yet.
class PlanSource final : public JobSource {
 public:
  // With `relaunch`, a point that keeps its row gets a job too, which is checked and not timed.
  PlanSource(const Plan& plan, Purpose purpose, bool relaunch);

  std::optional<Job> job_of(const Row& row) override;
  void reuse(const Row& row) override;
  std::size_t points_left() const override { return pending().size(); }
  std::vector<Job> next_batch() override;

  std::vector<std::size_t> pending() const;  // The entries without a row, other than those of searches.
  Strings hashes() const;                    // Of each entry. That of a search's is empty.
  Job job_at(std::size_t index) const;

 private:
  const Plan* plan_;
  Purpose purpose_;
  bool relaunch_;
  std::vector<bool> has_row_;
  Strings hashes_;  // Filled only if there are stored rows, so that a first run starts at once.
  std::unordered_map<std::string_view, std::size_t> index_of_hash_;
  std::vector<double> work_through_;  // The estimated work up to and including each pending point.
  std::size_t next_ = 0, next_pending_ = 0;
};

// All that a sweep file asks for: its listed points, and then its searches, which learn from those rows too.
class SweepSource : public JobSource {
 public:
  SweepSource(const Plan& plan, Builds& builds, Purpose purpose = Purpose::time, bool relaunch = false);

  std::optional<Job> job_of(const Row& row) override;
  void reuse(const Row& row) override { listed.reuse(row), searches.reuse(row); }
  void retry(const Point& point) override { searches.retry(point); }
  void recall(const EarlierTime& earlier) override { searches.recall(earlier); }
  void end_resuming() override { searches.end_resuming(); }
  std::size_t points_left() const override { return listed.points_left() + searches.points_left(); }
  bool ends_by_time() const override { return searches.ends_by_time(); }
  std::vector<Job> next_batch() override;
  Cells cells_for(const Job& job) override { return searches.cells_for(job); }
  void record(const Job& job, const Row& row) override { searches.record(job, row); }
  void revise(const Row& row) override { searches.revise(row); }
  const Row* best_so_far() const override { return searches.best_so_far(); }
  bool has_chosen(const Row& row) const override { return searches.has_chosen(row); }
  std::vector<Shortfall> shortfalls() const override { return searches.shortfalls(); }

  Strings point_hashes() const;  // Those of the listed points, and then those of the searches' rows.

  PlanSource listed;
  SearchSource searches;
};

}  // namespace warpsweep
