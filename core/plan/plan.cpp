#include "plan/plan.hpp"

namespace warpsweep {

Point Plan::point_with(std::span<const ValueId> row) const {
  Point point;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (row[i] != no_value) point.cells.emplace(columns[i], pool->spell(row[i]));
  }
  return point;
}

bool Plan::needs_gpu() const {
  return std::ranges::any_of(std::views::iota(std::size_t{0}, size()),
                             [this](std::size_t i) { return on_gpu(i); });
}

bool Plan::has_search() const {
  return std::ranges::any_of(sweeps, [](const Sweep& sweep) { return sweep.search.has_value(); });
}

bool Plan::on_gpu(std::size_t index) const {
  return sweep_of(index).plugin.variant(pool->text(values_of(index)[position_of("variant")])).on_gpu;
}

Plan Plan::subset(std::span<const std::size_t> points) const {
  Plan part{file, description, cpu_only, columns, sweeps};
  part.pool = pool;
  std::unordered_map<std::uint32_t, std::uint32_t> renumbered;
  for (const std::size_t index : points) {
    const auto [problem, is_new] = renumbered.try_emplace(entries[index].problem, part.problems.size());
    if (is_new) part.problems.push_back(problem_of(index));
    part.entries.push_back({static_cast<std::uint32_t>(part.size()), entries[index].sweep, problem->second});
    append(part.values, values_of(index));
  }
  return part;
}

}  // namespace warpsweep
