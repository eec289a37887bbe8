#include "model/plan.hpp"

#include <algorithm>

namespace warpsweep {

ValueId ValuePool::add(std::string_view text) {
  if (const auto found = ids_.find(text); found != ids_.end()) return found->second;
  texts_.emplace_back(text);
  return ids_[texts_.back()] = no_value + static_cast<ValueId>(texts_.size());
}

std::string ValuePool::spell(ValueId id) const {
  if (id == no_value) return "";
  return id >= min_integer ? std::to_string(id) : std::string(text(id));
}

ValueId ValuePool::encode(Kind kind, std::string_view spelt) {
  if (spelt.empty()) return no_value;
  const auto integer = kind == Kind::integer ? parse<ValueId>(spelt) : std::nullopt;
  return integer && *integer >= min_integer ? *integer : add(spelt);
}

std::size_t Plan::position_of(std::string_view column) const {
  return static_cast<std::size_t>(std::ranges::find(columns, column) - columns.begin());
}

Point Plan::point(std::size_t index) const {
  Point point;
  const std::span<const ValueId> row = values_of(index);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (row[i] != no_value) point.cells.emplace(columns[i], pool->spell(row[i]));
  }
  return point;
}

bool Plan::on_gpu(std::size_t index) const {
  return sweep_of(index).plugin.variant(pool->text(values_of(index)[position_of("variant")])).on_gpu;
}

Plan Plan::subset(std::span<const std::size_t> points) const {
  Plan part{.description = description, .columns = columns, .sweeps = sweeps};
  std::unordered_map<std::uint32_t, std::uint32_t> renumbered;
  for (const std::size_t index : points) {
    const auto [problem, is_new] = renumbered.try_emplace(entries[index].problem, part.problems.size());
    if (is_new) part.problems.push_back(problem_of(index));
    part.entries.push_back({static_cast<std::uint32_t>(part.size()), entries[index].sweep, problem->second});
    for (const ValueId id : values_of(index))
      part.values.push_back(id == no_value || id >= min_integer ? id : part.pool->add(pool->text(id)));
  }
  return part;
}

}  // namespace warpsweep
