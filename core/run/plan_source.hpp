#pragma once

#include <unordered_map>

#include "run/jobs.hpp"

namespace warpsweep {

// Gives a job for each point of a plan that has no row yet.
class PlanSource : public JobSource {
 public:
  // With `relaunch`, a point that keeps its row gets a job too, which is checked and not timed.
  explicit PlanSource(const Plan& plan, Purpose purpose = Purpose::time, bool relaunch = false)
      : plan_(&plan), purpose_(purpose), relaunch_(relaunch), has_row_(plan.size()) {}

  Strings columns() const override { return plan_->columns; }
  std::optional<Job> job_of(const Row& row) override;
  void reuse(const Row& row) override;
  std::size_t points_left() const override { return pending().size(); }
  std::vector<Job> next_batch() override;

  std::vector<std::size_t> pending() const;  // The points without a row.
  const Strings& point_hashes();

 private:
  Job job_at(std::size_t index) const;

  const Plan* plan_;
  Purpose purpose_;
  bool relaunch_;
  std::vector<bool> has_row_;
  Strings hashes_;  // Filled only if there are stored rows, so that a first run starts at once.
  std::unordered_map<std::string_view, std::size_t> index_of_hash_;
  std::vector<double> work_through_;  // The estimated work up to and including each pending point.
  std::size_t next_ = 0, next_pending_ = 0;
};

}  // namespace warpsweep
