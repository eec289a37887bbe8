#include "run/search_rows.hpp"

#include <cmath>

namespace warpsweep {
namespace {

constexpr std::size_t leaders_confirmed = 5;

// Three samples may all be some percent too slow by chance. A point that comes near the best is also worth an
// exact time, since the model learns most from those.
double clearly_above(const Estimate& best) { return 1.15 * best.median + 1.5 * best.shift; }

bool has_same_memory(const Point& point, const Row& row) {
  return std::ranges::all_of(point.cells, [&](const auto& cell) {
    return !cell.first.starts_with("memory") || row[cell.first] == cell.second;
  });
}

}  // namespace

bool SearchRows::Mode::add(const Row& row, By by) {
  if (!estimate_of(row, By::kernel)) return false;
  timed.push_back(&row);
  if (by == By::total && estimate_of(row, By::total)) totals.add(row);
  has_mixed_kinds = has_mixed_kinds || row.time_kind() != timed[0]->time_kind();
  const bool keeps_its_leader =
      !has_mixed_kinds && fastest != nullptr && fastest->cost(By::kernel) <= row.cost(By::kernel);
  return keeps_its_leader && totals.is_empty() ? false : settle(keeps_its_leader);
}

void SearchRows::Mode::remove(const Row& row) {
  std::erase(timed, &row);
  totals.remove(row);
  settle(false);
}

bool SearchRows::Mode::settle(bool keeps_its_leader) {
  if (!keeps_its_leader) {
    footing = Footing(timed);
    const auto time_of = [this](const Row* row) { return footing.of(*row).median; };
    fastest = timed.empty() ? nullptr : *std::ranges::min_element(timed, {}, time_of);
  }
  const double before = beyond_kernel_us;
  if (!totals.is_empty()) beyond_kernel_us = totals.of(*fastest).median - footing.of(*fastest).median;
  return has_mixed_kinds || std::abs(beyond_kernel_us - before) > 1e-6;
}

void SearchRows::rank(Results::value_type& entry) {
  auto& [row, time] = entry.second;
  const By by = row.ranked_by(space_->settings().by);
  const Mode& mode = modes_[memory_mode(row)];
  const std::optional<Estimate> own = estimate_of(row, by);
  if (!own) return;
  time = by == By::kernel ? mode.footing.of(row).median + mode.beyond_kernel_us : own->median;
  by_time_.emplace(*time, &entry);
}

void SearchRows::add(const Configuration& configuration, const Row& row) {
  Mode& mode = modes_[memory_mode(row)];
  const bool is_new = !results_.contains(configuration);
  if (!is_new) mode.remove(results_.at(configuration).row);
  Results::value_type& added = *results_.insert_or_assign(configuration, Result{row}).first;
  const bool has_moved_others = mode.add(added.second.row, space_->settings().by);
  if (is_new && !has_moved_others) {
    rank(added);
  } else {
    by_time_.clear();
    for (Results::value_type& each : results_) rank(each);
  }
  seconds_ = std::max(seconds_, row.number("search_s").value_or(0));
  if (const auto step = parse<std::size_t>(row["search_step"])) steps_.insert(*step);
  demanded_.erase(configuration);
  variants_.emplace(row["variant"]);
}

bool SearchRows::demand(const Configuration& configuration) {
  return !results_.contains(configuration) && demanded_.insert(configuration).second;
}

std::vector<Configuration> SearchRows::required() const {
  std::vector<Configuration> all(demanded_.begin(), demanded_.end());
  auto covered = variants_;
  for (const Configuration& each : demanded_) covered.emplace(space_->point_of(each)["variant"]);
  append(all, space_->one_of_each_variant(covered));
  return all;
}

// Rows that are reused from a plain sweep have no `search_step`, so the lowest step numbers are left for
// them.
std::size_t SearchRows::next_step() const {
  std::size_t step = results_.size() + 1;
  if (!steps_.empty() && *steps_.rbegin() >= step)
    step = results_.size() - std::min(steps_.size(), results_.size()) + 1;
  while (steps_.contains(step)) ++step;
  return step;
}

const SearchRows::Results::value_type* SearchRows::best() const {
  return by_time_.empty() ? nullptr : by_time_.begin()->second;
}

std::optional<double> SearchRows::cutoff_us(const Point& point) const {
  if (space_->settings().by == By::energy || point.is_pipelined()) return std::nullopt;
  for (const auto& [time, result] : by_time_) {
    const Row& row = result->second.row;
    if (space_->settings().by != By::total || has_same_memory(point, row))
      return clearly_above(modes_.at(memory_mode(row)).footing.measured(row));
  }
  return std::nullopt;
}

// A second measurement moves a point that was lucky back, and the next one up. So this goes on until all
// leaders have a time that had no part in choosing them.
const SearchRows::Results::value_type* SearchRows::unconfirmed_leader() const {
  std::set<std::string> modes;
  for (std::size_t place = 0; const auto& [time, result] : by_time_) {
    const bool leads = place++ < leaders_confirmed && time <= clearly_above({by_time_.begin()->first});
    if (!leads && space_->settings().by != By::total) break;
    // Transfers vary far more than kernels, so the fastest kernel of any memory mode may turn out to win.
    const bool leads_mode = modes.insert(memory_mode(result->second.row)).second;
    if ((leads || leads_mode) && result->second.row.is_unconfirmed()) return result;
  }
  return nullptr;
}

std::size_t SearchRows::points_left(std::uint64_t max_tries) const {
  const SearchSettings& budget = space_->settings();
  const std::size_t wanted = std::min(space_->budget(), budget.points != 0 ? SIZE_MAX : results_.size() + 1);
  const std::size_t valid =
      is_out_of_time() || results_.size() >= wanted ? 0 : space_->count_valid(wanted, max_tries);
  const std::size_t by_budget = valid - std::min(valid, results_.size());
  // A search that has not begun has room for all variants, and finding them may take a while.
  return results_.empty() && demanded_.empty() ? by_budget : std::max(by_budget, required().size());
}

std::size_t SearchRows::jobs_left(std::uint64_t max_tries) const {
  return std::max<std::size_t>(points_left(max_tries), unconfirmed_leader() != nullptr ? 1 : 0);
}

std::optional<JobSource::Shortfall> SearchRows::shortfall(bool ran_dry) const {
  const auto target = [&] { return space_->target().label(); };
  if (space_->has_given_up() && (ran_dry || variants_.size() < space_->variants()))
    return JobSource::Shortfall{fmt::format("the search of {} gave up looking for {}, since the rules keep "
                                            "too few combinations; narrow the axes to where the rules hold",
                                            target(),
                                            ran_dry ? "more than " + counted(results_.size(), "valid point")
                                                    : "a valid point of each variant"),
                                ran_dry};
  if (results_.empty())
    return JobSource::Shortfall{fmt::format("the rules leave no point for the search of {}", target()),
                                false};
  return std::nullopt;
}

}  // namespace warpsweep
