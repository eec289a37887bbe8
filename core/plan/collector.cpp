#include "plan/collector.hpp"

namespace warpsweep {

void require_same_method(const Sweep& first, const Sweep& second) {
  const bool has_same_code = first.source == second.source;
  if (has_same_code && first.settings.text() == second.settings.text()) return;
  refuse(second.start,
         "this sweep and the one at {} share a point but differ in `{}`; a file has one row for a point",
         first.start.text(), has_same_code ? "measure" : "plugin` or `compile");
}

Collector::Collector(Plan& plan)
    : plan_(&plan),
      has_search_(plan.has_search()),
      points_(plan.columns.size() + (has_search_ ? 1 : 0)),
      problems_(plan.columns.size()) {
  for (const Sweep& sweep : plan.sweeps) {
    problem_positions_.push_back(those_of(indices(0, plan.columns.size()), [&](std::size_t i) {
      return sweep.plugin.is_problem_column(plan.columns[i]);
    }));
  }
}

bool Collector::add(std::span<const ValueId> point, const ProblemFacts& facts, const Origin& origin) {
  const Location& where = plan_->sweeps[origin.sweep].axes.where;
  // Two searches may have equal entries and different spaces, so the sweep is a part of such an entry's key.
  if (has_search_) {
    key_.assign(point.begin(), point.end());
    key_.push_back(plan_->sweeps[origin.sweep].search ? origin.sweep : no_value);
  }
  const auto [row, is_new] = points_.add(has_search_ ? key_ : point);
  if (!is_new) {
    if (origins_[row].sweep != origin.sweep)
      require_same_method(plan_->sweeps[origins_[row].sweep], plan_->sweeps[origin.sweep]);
    return std::exchange(latest_sweep_[row], origin.sweep) != origin.sweep;
  }
  if (points_.size() > max_points)
    refuse(where, "more than {} points; narrow an axis, add a `require`, or take a `sample`", max_points);

  problem_.assign(point.size(), no_value);
  for (const std::size_t position : problem_positions_[origin.sweep]) problem_[position] = point[position];
  const auto [problem, is_new_problem] = problems_.add(problem_);
  const std::pair order(origin.sweep, origin.problem_order);
  if (is_new_problem) {
    plan_->problems.push_back(facts);
    problem_order_.push_back(order);
  }
  problem_order_[problem] = std::min(problem_order_[problem], order);
  plan_->entries.push_back({row, origin.sweep, problem});
  origins_.push_back(origin);
  latest_sweep_.push_back(origin.sweep);
  return true;
}

void Collector::finish() {
  const std::size_t memory = plan_->position_of("memory");
  const auto place = [&](const Plan::Entry& entry) {
    const ValueId mode = points_[entry.row][memory];
    const Origin& origin = origins_[entry.row];
    return std::tuple(problem_order_[entry.problem], entry.problem, mode == no_value, mode, origin.sweep,
                      origin.space, origin.number);
  };
  if (!std::ranges::is_sorted(plan_->entries, {}, place)) std::ranges::stable_sort(plan_->entries, {}, place);
  if (!has_search_) plan_->values = points_.release();
  for (std::uint32_t row = 0; has_search_ && row < points_.size(); ++row)
    append(plan_->values, points_[row].first(plan_->columns.size()));
}

}  // namespace warpsweep
