#include "analysis/footing.hpp"

namespace warpsweep {
namespace {

double single_us(const Row* row) { return single_estimate_of(*row).value().median; }

// What a launch saves in a graph differs by a microsecond or two between kernels, and by more for long ones.
bool may_rival(const Row* row, const Row* leader) { return single_us(row) <= 1.1 * single_us(leader) + 1; }

}  // namespace

Footing::Footing(std::span<const Row* const> rivals) {
  std::map<TimeKind, const Row*> leaders;
  for (const Row* row : rivals) {
    const Row*& leader = leaders[row->time_kind()];
    if (leader == nullptr || row->cost(By::kernel) < leader->cost(By::kernel)) leader = row;
  }
  for (const auto& [kind, leader] : leaders) {
    if (kind != TimeKind::single && (leader_ == nullptr || single_us(leader) < single_us(leader_)))
      leader_ = leader;
  }
  has_fallen_back_ = leaders.size() > 1 && std::ranges::any_of(rivals, [this](const Row* row) {
                       return is_apart(*row) && ((*row)["variant"] == "baseline" || may_rival(row, leader_));
                     });
  if (has_fallen_back_) leader_ = nullptr;
}

Estimate Footing::measured(const Row& row) const {
  return (row.time_kind() == kind() ? estimate_of(row, By::kernel) : single_estimate_of(row)).value();
}

Estimate Footing::of(const Row& row) const {
  Estimate time = measured(row);
  if (!is_apart(row)) return time;
  const Estimate leading = measured(*leader_);
  const double scale = leading.median / std::max(single_us(leader_), 1e-3);
  return {scale * time.median, scale * time.low, scale * time.high, time.interval_is_assumed, leading.shift};
}

std::unordered_map<std::string_view, std::set<TimeKind>> gpu_time_kinds(const Rows& rows) {
  std::unordered_map<std::string_view, std::set<TimeKind>> kinds;
  for (const Row& row : rows) {
    if (row.on_gpu() && is_timed(row.status()) && !row.is_outdated())
      kinds[row["problem"]].insert(row.time_kind());
  }
  return kinds;
}

Row with_single_time(const Row& row) {
  const std::optional<double> own = row.cost(By::kernel), single = row.number("single_us");
  if (row.time_kind() == TimeKind::single || !own || !single || *single <= 0) return row;
  Outcome changes{
      .cells = {{"timing", name_of(TimeKind::single)}, {"kernel_us_min", ""}, {"kernel_us_mean", ""}}};
  for (const std::string ending : {"", "_low", "_high"})
    changes.cells["kernel_us" + ending] = row["single_us" + ending];
  for (const ResultColumn& rate :
       std::array<ResultColumn, 5>{"gb_per_s", "ceiling_pct", "items_per_s", "gflop_per_s", "compute_pct"}) {
    if (const auto value = row.number(rate.name)) changes.set(rate, *value * *own / *single);
  }
  return row.with(changes.cells);
}

}  // namespace warpsweep
