#include "run/plan_source.hpp"

#include "model/cost.hpp"

namespace warpsweep {

Job PlanSource::job_at(std::size_t index) const {
  return {&plan_->sweep_of(index), plan_->point(index), purpose_, plan_->problem_of(index).skip_reason,
          index};
}

std::vector<std::size_t> PlanSource::pending() const {
  std::vector<std::size_t> points = indices(0, plan_->size());
  std::erase_if(points, [&](std::size_t index) { return has_row_[index]; });
  return points;
}

const Strings& PlanSource::point_hashes() {
  hashes_.reserve(plan_->size());
  while (hashes_.size() < plan_->size()) hashes_.push_back(plan_->point(hashes_.size()).hash());
  return hashes_;
}

std::optional<Job> PlanSource::job_of(const Row& row) {
  if (index_of_hash_.empty()) {
    index_of_hash_.reserve(plan_->size());
    for (const std::string& hash : point_hashes()) index_of_hash_.emplace(hash, index_of_hash_.size());
  }
  const auto found = index_of_hash_.find(row["point"]);
  return found == index_of_hash_.end() ? std::nullopt : std::optional(job_at(found->second));
}

void PlanSource::reuse(const Row& row) { has_row_[index_of_hash_.at(row["point"])] = true; }

std::vector<Job> PlanSource::next_batch() {
  constexpr std::size_t batch_size = 16'384;  // Enough to keep all cores compiling.
  if (next_ == 0) {
    double work = 0;
    for (const Cost& cost : estimate_costs(*plan_, pending()))
      work_through_.push_back(work += static_cast<double>((cost.next - cost.compiling).count()));
  }
  std::vector<Job> batch;
  for (; next_ < plan_->size() && batch.size() < batch_size; ++next_) {
    if (!has_row_[next_]) {
      batch.emplace_back(job_at(next_)).share_done = work_through_[next_pending_++] / work_through_.back();
    } else if (relaunch_) {
      batch.emplace_back(job_at(next_)).purpose = Purpose::check;
    }
  }
  return batch;
}

}  // namespace warpsweep
