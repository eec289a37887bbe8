#pragma once

#include <unordered_map>

#include "run/search_source.hpp"

namespace warpsweep {

// Gives a job for each point of a plan that has no row yet, and then the jobs of its searches.
class PlanSource : public JobSource {
 public:
  // With `relaunch`, a point that keeps its row gets a job too, which is checked and not timed.
  PlanSource(const Plan& plan, Builds& builds, Purpose purpose = Purpose::time, bool relaunch = false);

  const Plan& plan() const override { return *plan_; }
  Strings columns() const override;
  std::optional<Job> job_of(const Row& row) override;
  void reuse(const Row& row) override;
  void retry(const Point& point) override { searches_.retry(point); }
  std::size_t points_left() const override { return pending().size() + searches_.points_left(); }
  bool ends_by_time() const override { return searches_.ends_by_time(); }
  std::vector<Job> next_batch() override;
  Cells cells_for(const Job& job) override { return searches_.cells_for(job); }
  void record(const Job& job, const Row& row) override { searches_.record(job, row); }
  const Row* best_so_far() const override { return searches_.best_so_far(); }
  std::vector<Shortfall> shortfalls() const override { return searches_.shortfalls(); }

  std::vector<std::size_t> pending() const;  // The points without a row, other than those of searches.
  const std::vector<SearchRows>& searches() const { return searches_.searches(); }
  // The hash of each entry, which is empty for a search's. Those of the searches' rows follow.
  Strings point_hashes() const;
  Job job_at(std::size_t index) const;

 private:
  const Plan* plan_;
  Purpose purpose_;
  bool relaunch_;
  SearchSource searches_;
  std::vector<bool> has_row_;
  Strings hashes_;  // Filled only if there are stored rows, so that a first run starts at once.
  std::unordered_map<std::string_view, std::size_t> index_of_hash_;
  std::vector<double> work_through_;  // The estimated work up to and including each pending point.
  std::size_t next_ = 0, next_pending_ = 0;
};

}  // namespace warpsweep
