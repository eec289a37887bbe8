#include "sweep/search_spaces.hpp"

#include "sweep/chunks_axis.hpp"

namespace warpsweep {

SearchSpaces::SearchSpaces(const Plan& plan) : plan_(&plan) {
  if (!plan.searched) return;
  Mistakes mistakes;
  Strings warnings;
  mistakes.attempt([&] {
    const ReadContext context{
        plan.sweeps[0].source.folder, {}, nullptr, *plan.pool, mistakes, warnings, plan.sweeps};
    for (SweepDefinition& sweep : read_sweep_file(*plan.searched, documents_, context).sweeps) {
      tie_chunks_to_memory(sweep, *plan.pool);
      sweeps_.push_back({std::move(sweep)});
    }
  });
  mistakes.throw_if_any();
  for (auto& [definition, filters] : sweeps_) {
    for (Rule& rule : definition.rules) {
      rule.after_resolve = rule.may_be_guarded = false;  // The plan's entries have the derived values.
      filters.emplace_back(rule, plan);
    }
  }

  std::map<std::pair<std::vector<ValueId>, std::string>, std::size_t> places;
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t entry = 0; entry < plan.size(); ++entry) {
    const Sweep& sweep = plan.sweep_of(entry);
    if (!sweep.search) continue;
    std::vector<ValueId> held;
    for (std::size_t i = 0; i < plan.columns.size(); ++i)
      held.push_back(sweep.searches(plan.columns[i]) ? no_value : plan.values_of(entry)[i]);
    const auto [place, is_new] = places.try_emplace(
        {held, fmt::format("{} {}", sweep.search->text(), sweep.search->seed)}, groups.size());
    (is_new ? groups.emplace_back() : groups[place->second]).push_back(entry);
  }
  for (std::vector<std::size_t>& entries : groups) spaces_.emplace_back(plan, std::move(entries), sweeps_);
}

void SearchSpaces::require_searchable() {
  std::map<std::uint32_t, bool> has_points;
  with_places([&] {
    for (SearchSpace& space : spaces_) {
      const std::uint32_t sweep = plan_->entries[space.entries()[0]].sweep;
      const SweepDefinition& definition = sweeps_[sweep].definition;
      if (space.combinations() > max_sampled_combinations)
        refuse(definition.where, "more than 10^18 combinations; narrow an axis");
      if (const std::uint64_t budget = space.settings().points; budget != 0 && budget < space.variants())
        refuse(definition.search_where,
               "a search measures every variant, so {0} variants need a budget of {0} or more",
               space.variants());
      has_points[sweep] = has_points[sweep] || !space.draw(1, UINT64_MAX).empty();
    }
    for (const auto& [sweep, has_any] : has_points) {
      if (!has_any)
        refuse(sweeps_[sweep].definition.where,
               "no valid point was found for the search; narrow the axes to where the rules hold");
    }
  });
}

}  // namespace warpsweep
