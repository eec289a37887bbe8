#include "run/plan_source.hpp"

#include "plan/shards.hpp"

namespace warpsweep {

PlanSource::PlanSource(const Plan& plan, Purpose purpose, bool relaunch)
    : plan_(&plan), purpose_(purpose), relaunch_(relaunch), has_row_(plan.size()) {}

Job PlanSource::job_at(std::size_t index) const {
  return {&plan_->sweep_of(index),
          plan_->point(index),
          purpose_,
          plan_->problem_of(index).skip_reason,
          index,
          plan_->problem_of(index).bytes};
}

std::vector<std::size_t> PlanSource::pending() const {
  return those_of(indices(0, plan_->size()),
                  [&](auto i) { return !has_row_[i] && !plan_->sweep_of(i).search; });
}

Strings PlanSource::hashes() const {
  return each_of(indices(0, plan_->size()),
                 [&](auto i) { return plan_->sweep_of(i).search ? "" : plan_->point(i).hash(); });
}

std::optional<Job> PlanSource::job_of(const Row& row) {
  if (hashes_.empty()) {
    hashes_ = hashes();
    index_of_hash_.reserve(plan_->size());
    for (std::size_t i = 0; i < plan_->size(); ++i) index_of_hash_.emplace(hashes_[i], i);
  }
  const auto found = index_of_hash_.find(row["point"]);
  return found == index_of_hash_.end() ? std::nullopt : std::optional(job_at(found->second));
}

void PlanSource::reuse(const Row& row) {
  if (const auto found = index_of_hash_.find(row["point"]); found != index_of_hash_.end())
    has_row_[found->second] = true;
}

std::vector<Job> PlanSource::next_batch() {
  constexpr std::size_t batch_size = 16'384;  // Enough to keep all cores compiling.
  if (next_ == 0) {
    double work = 0;
    for (const Cost& cost : estimate_costs(*plan_, pending()))
      work_through_.push_back(work += static_cast<double>((cost.time - cost.compiling).count()));
  }
  std::vector<Job> batch;
  batch.reserve(std::min(batch_size, plan_->size() - next_));
  for (; next_ < plan_->size() && batch.size() < batch_size; ++next_) {
    if (plan_->sweep_of(next_).search) continue;
    if (!has_row_[next_]) {
      batch.emplace_back(job_at(next_)).share_done = work_through_[next_pending_++] / work_through_.back();
    } else if (relaunch_) {
      batch.emplace_back(job_at(next_)).purpose = Purpose::check;
    }
  }
  return batch;
}

SweepSource::SweepSource(const Plan& plan, Builds& builds, Purpose purpose, bool relaunch)
    : listed(plan, purpose, relaunch), searches(plan, builds) {
  if (plan.has_search() && purpose != Purpose::time)
    throw InputError(
        "a search chooses its points by their times, and this command times nothing; give the points as a "
        "sweep without `search`");
}

std::optional<Job> SweepSource::job_of(const Row& row) {
  std::optional<Job> job = listed.job_of(row);
  return job ? std::move(job) : searches.job_of(row);
}

std::vector<Job> SweepSource::next_batch() {
  std::vector<Job> batch = listed.next_batch();
  return batch.empty() ? searches.next_batch() : std::move(batch);
}

Strings SweepSource::point_hashes() const {
  Strings hashes = listed.hashes();
  if (searches.all().empty()) return hashes;
  std::unordered_set<std::string> known(hashes.begin(), hashes.end());
  for (const SearchRows& rows : searches.all()) {
    std::multimap<double, std::string_view> by_step;
    for (const auto& [configuration, result] : rows.all())
      by_step.emplace(result.row.number("search_step").value_or(0), result.row["point"]);
    for (const auto& [step, hash] : by_step) {
      if (known.emplace(hash).second) hashes.emplace_back(hash);
    }
  }
  return hashes;
}

}  // namespace warpsweep
