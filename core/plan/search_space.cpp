#include "plan/search_space.hpp"

#include <cmath>

#include "declared/scope.hpp"

namespace warpsweep {

SearchSpace::SearchSpace(const Plan& plan, std::vector<std::size_t> entries,
                         std::span<std::vector<Filter>> filters)
    : plan_(&plan), entries_(std::move(entries)), random_(settings().seed) {
  const std::span<const ValueId> first = plan.values_of(entries_[0]);
  base_.assign(first.begin(), first.end());
  Held held(base_.size());
  for (std::size_t i = 0; i < held.size(); ++i) {
    if (!plan.sweep_of(entries_[0]).searches(plan.columns[i])) held[i] = base_[i];
  }
  std::map<std::uint32_t, std::set<ValueId>> variants_of_sweep;
  for (const std::size_t entry : entries_)
    variants_of_sweep[plan.entries[entry].sweep].insert(plan.values_of(entry)[plan.position_of("variant")]);
  for (const auto& [index, variants] : variants_of_sweep) {
    for (Space& space : spaces_of(plan.sweeps[index], plan.cpu_only, plan, held, filters[index])) {
      if (!variants.contains(space.variant()) || space.size() == 0) continue;
      parts_.push_back({&plan.sweeps[index], Draws(std::move(space), random_())});
    }
  }

  for (std::size_t i = 0; i < held.size() && !parts_.empty(); ++i) {
    const std::vector<ValueList> lists = lists_at(i);
    base_[i] = lists[0][0];
    if (std::ranges::all_of(lists,
                            [&](const ValueList& list) { return list.size() == 1 && list[0] == base_[i]; }))
      continue;
    positions_.push_back(i);
  }
}

std::vector<ValueList> SearchSpace::lists_at(std::size_t position) const {
  return each_of(parts_, [&](const Part& part) { return part.space().values_at(position); });
}

const std::vector<SearchAxis>& SearchSpace::axes() const {
  while (axes_.size() < positions_.size())
    axes_.emplace_back(lists_at(positions_[axes_.size()]), *plan_->pool);
  return axes_;
}

std::size_t SearchSpace::variants() const {
  std::set<ValueId> all;
  for (const Part& part : parts_) all.insert(part.space().variant());
  return all.size();
}

std::size_t SearchSpace::budget() const {
  if (!plan_->problem_of(entries_[0]).skip_reason.empty()) return variants();
  return settings().points != 0 ? settings().points : max_points;
}

std::uint64_t SearchSpace::combinations() const {
  std::uint64_t sum = 0;
  for (const Part& part : parts_) sum = std::min(sum + part.space().size(), max_sampled_combinations + 1);
  return sum;
}

// ---- Drawing ----

bool SearchSpace::has_given_up() const {
  return std::ranges::any_of(parts_, [](const Part& part) { return part.draws.has_given_up(); });
}

std::optional<Configuration> SearchSpace::advance(Part& part, Draws::Cursor& cursor,
                                                  std::uint64_t& tries_left) {
  std::optional<Configuration> found;
  const Space::Visit keep = [&](std::span<const ValueId> point, std::uint64_t /*number*/) {
    found.emplace();
    for (const std::size_t position : positions_)
      found->push_back(plan_->columns[position] == "variant" ? part.space().variant() : point[position]);
  };
  with_places([&] { part.draws.advance(cursor, tries_left, keep); });
  return found;
}

// A variant with six blocks must be drawn at times beside one with 10^12 tilings, and must not take half of
// the draws either. So each has a share that grows slowly with its size.
std::vector<Configuration> SearchSpace::draw(std::size_t count, std::uint64_t max_tries) {
  constexpr std::uint64_t tries_at_a_time = 100'000;
  std::vector<Configuration> drawn;
  while (drawn.size() < count && max_tries != 0) {
    std::vector<double> shares;
    for (const Part& part : parts_)
      shares.push_back(part.draws.is_through(part.cursor)
                           ? 0
                           : std::pow(std::log1p(static_cast<double>(part.space().size())), 2));
    if (std::ranges::count(shares, 0) == std::ssize(shares)) break;
    Part& part = parts_[std::discrete_distribution<std::size_t>(shares.begin(), shares.end())(random_)];
    std::uint64_t tries = std::min(max_tries, tries_at_a_time);
    max_tries -= tries;
    if (auto found = advance(part, part.cursor, tries)) drawn.push_back(std::move(*found));
    max_tries += tries;
  }
  return drawn;
}

std::set<Configuration> SearchSpace::find_valid(std::size_t most, std::uint64_t& tries_left) {
  std::set<Configuration> valid;
  std::vector<Draws::Cursor> cursors(parts_.size());
  for (bool found_any = true; found_any;) {
    found_any = false;
    for (std::size_t i = 0; i < parts_.size() && valid.size() < most; ++i) {
      std::optional<Configuration> found = advance(parts_[i], cursors[i], tries_left);
      found_any = found_any || found;
      if (found) valid.insert(std::move(*found));
    }
  }
  return valid;
}

std::size_t SearchSpace::count_valid(std::size_t most, std::uint64_t max_tries) {
  const std::size_t found = find_valid(most, max_tries).size();
  return max_tries == 0 || has_given_up() ? most : found;
}

Configuration SearchSpace::with_defaults(Configuration configuration, const Part& part) const {
  const Point usual =
      default_configuration(part.sweep->plugin, plan_->pool->spell(part.space().variant()), {});
  for (std::size_t i = 0; i < positions_.size(); ++i) {
    const ValueId value = encode(positions_[i], usual[plan_->columns[positions_[i]]]);
    if (value != no_value && part.space().values_at(positions_[i]).contains(value)) configuration[i] = value;
  }
  return configuration;
}

std::vector<Configuration> SearchSpace::one_of_each_variant(const NameSet& except) {
  std::vector<Configuration> all;
  std::set<ValueId> variants;
  for (Part& part : parts_) {
    const ValueId variant = part.space().variant();
    if (variants.contains(variant) || except.contains(plan_->pool->text(variant))) continue;
    Draws::Cursor cursor;
    std::uint64_t tries = UINT64_MAX;
    const auto found = advance(part, cursor, tries);
    if (!found) continue;
    variants.insert(variant);
    const Configuration usual = with_defaults(*found, part);
    all.push_back(allows(usual) ? usual : *found);
  }
  return all;
}

// ---- Configurations and points ----

const Sweep* SearchSpace::sweep_of(const Configuration& configuration) {
  const std::vector<ValueId> values = values_of(configuration);
  const Part* part = nullptr;
  with_places([&] { part = find_where(parts_, [&](Part& each) { return each.draws.space().has(values); }); });
  return part != nullptr ? part->sweep : nullptr;
}

std::vector<const Sweep*> SearchSpace::sweeps_with(const Configuration& configuration) {
  const std::vector<ValueId> values = values_of(configuration);
  std::vector<const Sweep*> sweeps;
  with_places([&] {
    for (Part& part : parts_) {
      if (part.draws.space().has(values)) sweeps.push_back(part.sweep);
    }
  });
  return sweeps;
}

std::vector<ValueId> SearchSpace::values_of(const Configuration& configuration) const {
  std::vector<ValueId> values = base_;
  for (std::size_t i = 0; i < positions_.size(); ++i) values[positions_[i]] = configuration[i];
  return values;
}

Point SearchSpace::target() const {
  Point point = plan_->point_with(base_);
  std::erase_if(point.cells,
                [&](const auto& each) { return plan_->sweep_of(entries_[0]).searches(each.first); });
  return point;
}

ValueId SearchSpace::encode(std::size_t position, std::string_view text) const {
  return encode_cell(plan_->sweep_of(entries_[0]).plugin, plan_->columns[position], text, *plan_->pool);
}

Configuration SearchSpace::configuration_of(const Point& point) const {
  return each_of(positions_, [&](std::size_t position) {
    const std::string& column = plan_->columns[position];
    return encode(position,
                  memory_prefix.starts(column) && point[column].empty() ? point["memory"] : point[column]);
  });
}

}  // namespace warpsweep
