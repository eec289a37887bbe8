#include "model/plan.hpp"

#include <algorithm>

namespace warpsweep {

Code TextPool::add(std::string_view text) {
  if (const auto found = codes_.find(text); found != codes_.end()) return found->second;
  texts_.emplace_back(text);
  return codes_[texts_.back()] = no_value + static_cast<Code>(texts_.size());
}

std::string TextPool::spell(Code code) const {
  if (code == no_value) return "";
  return code >= least_integer ? std::to_string(code) : std::string(text(code));
}

Code TextPool::encode(Kind kind, std::string_view spelt) {
  if (spelt.empty()) return no_value;
  const auto integer = kind == Kind::integer ? parse<Code>(spelt) : std::nullopt;
  return integer && *integer >= least_integer ? *integer : add(spelt);
}

std::size_t Plan::position_of(std::string_view column) const {
  return static_cast<std::size_t>(std::ranges::find(columns, column) - columns.begin());
}

Point Plan::point(std::size_t index) const {
  Point point;
  const std::span<const Code> row = codes_of(index);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (row[i] != no_value) point.cells.emplace(columns[i], pool->spell(row[i]));
  }
  return point;
}

bool Plan::on_gpu(std::size_t index) const {
  return sweep_of(index).plugin.variant(pool->text(codes_of(index)[position_of("variant")])).on_gpu;
}

Plan Plan::subset(std::span<const std::size_t> points) const {
  Plan part{.folder = folder, .description = description, .columns = columns, .sweeps = sweeps};
  std::unordered_map<std::uint32_t, std::uint32_t> renumbered;
  for (const std::size_t index : points) {
    const auto [problem, is_new] = renumbered.try_emplace(entries[index].problem, part.problems.size());
    if (is_new) part.problems.push_back(problem_of(index));
    part.entries.push_back({static_cast<std::uint32_t>(part.size()), entries[index].sweep, problem->second});
    for (const Code code : codes_of(index))
      part.codes.push_back(code == no_value || code >= least_integer ? code
                                                                     : part.pool->add(pool->text(code)));
  }
  return part;
}

}  // namespace warpsweep
