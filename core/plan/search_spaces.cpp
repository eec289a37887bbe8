#include "plan/search_spaces.hpp"

#include "plan/collector.hpp"

namespace warpsweep {
namespace {

std::string problem_key(const Descriptor& plugin, Point point) {
  std::erase_if(point.cells, [&](const auto& cell) { return !plugin.is_problem_column(cell.first); });
  return point.hash();
}

// Each problem gets a short look, and the first a thorough one. The others then share one allowance, or a
// rule that nothing meets would take seconds for each.
bool has_valid_point(const std::vector<SearchSpace*>& spaces) {
  const auto finds_one = [](SearchSpace* space, std::uint64_t& tries) {
    return !space->find_valid(1, tries).empty();
  };
  std::uint64_t unlimited = UINT64_MAX, shared = 10'000'000;
  return std::ranges::any_of(spaces,
                             [&, tries = std::uint64_t{0}](SearchSpace* space) mutable {
                               return finds_one(space, tries = 2000);
                             }) ||
         finds_one(spaces[0], unlimited) ||
         std::any_of(spaces.rbegin(), spaces.rend() - 1,
                     [&](SearchSpace* space) { return finds_one(space, shared); });
}

bool has_two_methods_for_a_plugin(const std::vector<Sweep>& sweeps) {
  std::map<std::string_view, const Sweep*> first_of_plugin;
  return std::ranges::any_of(sweeps, [&](const Sweep& sweep) {
    const Sweep* first = first_of_plugin.emplace(sweep.plugin.name, &sweep).first->second;
    return first->source != sweep.source || first->settings.text() != sweep.settings.text();
  });
}

}  // namespace

SearchSpaces::SearchSpaces(const Plan& plan) : plan_(&plan) {
  if (!plan.has_search()) return;
  for (const Sweep& sweep : plan.sweeps) filters_.push_back(filters_of(sweep.rules, plan));
  std::map<std::pair<std::vector<ValueId>, std::string>, std::size_t> places;
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t entry = 0; entry < plan.size(); ++entry) {
    const Sweep& sweep = plan.sweep_of(entry);
    if (!sweep.search) continue;
    std::vector<ValueId> held;
    for (std::size_t i = 0; i < plan.columns.size(); ++i)
      held.push_back(sweep.searches(plan.columns[i]) ? no_value : plan.values_of(entry)[i]);
    const auto [place, is_new] = places.try_emplace(
        {held, fmt::format("{} {} {}", sweep.search->text(), sweep.search->seed, sweep.search->cover)},
        groups.size());
    (is_new ? groups.emplace_back() : groups[place->second]).push_back(entry);
  }
  for (std::vector<std::size_t>& entries : groups) {
    const Descriptor& plugin = plan.sweep_of(entries[0]).plugin;
    const SearchSpace& space = spaces_.emplace_back(plan, std::move(entries), filters_);
    by_problem_.emplace(problem_key(plugin, space.target()), spaces_.size() - 1);
  }
}

std::map<std::size_t, Configuration> SearchSpaces::find(const Point& point) {
  std::map<std::size_t, Configuration> found;
  for (const Sweep& sweep : plan_->sweeps) {
    if (!sweep.search || sweep.plugin.name != point["plugin"]) continue;
    for (auto [each, end] = by_problem_.equal_range(problem_key(sweep.plugin, point)); each != end; ++each) {
      SearchSpace& space = spaces_[each->second];
      const Configuration configuration = space.configuration_of(point);
      if (space.point_of(configuration).hash() == point.hash() && space.allows(configuration))
        found.emplace(each->second, configuration);
    }
  }
  return found;
}

// ---- What a plan must meet ----

void SearchSpaces::require_searchable() {
  with_places([&] {
    for (const SearchSpace& space : spaces_) {
      const Sweep& sweep = plan_->sweep_of(space.entries()[0]);
      if (space.combinations() > max_sampled_combinations)
        refuse(sweep.axes.where, "more than 10^18 combinations; narrow an axis");
      if (const std::uint64_t budget = space.settings().points; budget != 0 && budget < space.variants())
        refuse(sweep.search_where,
               "a search measures every variant, so {0} variants need a budget of {0} or more",
               space.variants());
    }
    require_valid_points();
    require_few_points();
    require_same_methods();
  });
}

void SearchSpaces::require_valid_points() {
  std::map<const Sweep*, std::vector<SearchSpace*>> of_sweep;
  for (SearchSpace& space : spaces_) of_sweep[&plan_->sweep_of(space.entries()[0])].push_back(&space);
  for (const auto& [sweep, spaces] : of_sweep) {
    if (!has_valid_point(spaces))
      refuse(sweep->axes.where,
             "no valid point was found for the search; narrow the axes to where the rules hold");
  }
}

void SearchSpaces::require_few_points() {
  constexpr std::uint64_t tries_for_a_point = 20;
  auto points = static_cast<std::size_t>(std::ranges::count_if(
      plan_->entries, [&](const Plan::Entry& entry) { return !plan_->sweeps[entry.sweep].search; }));
  std::size_t at_most = points;
  for (SearchSpace& space : spaces_) at_most += space.quota(0);
  if (at_most <= max_points) return;
  for (SearchSpace& space : spaces_) {
    points += space.quota(std::min(space.combinations() + 1, 2000 + tries_for_a_point * space.quota(0)));
    if (points > max_points)
      refuse(plan_->sweep_of(space.entries()[0]).search_where,
             "the searches would measure more than {} points; lower the budget, or give fewer problems",
             max_points);
  }
}

// Spaces cannot be listed, so a sample of each is looked for in the others. Where a plain sweep shares a
// point with a search, it measures that by its own settings, and only its code must be the same.
void SearchSpaces::require_same_methods() {
  if (!has_two_methods_for_a_plugin(plan_->sweeps)) return;
  const auto compare_with_searches = [&](const Sweep* own, const Point& point) {
    for (const auto& [place, configuration] : find(point)) {
      for (const Sweep* other : spaces_[place].sweeps_with(configuration)) {
        if (own->search || own->source != other->source)
          require_same_method(*std::min(own, other), *std::max(own, other));
      }
    }
  };
  for (std::size_t entry = 0; entry < plan_->size(); ++entry) {
    if (!plan_->sweep_of(entry).search) compare_with_searches(&plan_->sweep_of(entry), plan_->point(entry));
  }
  const std::size_t sample = std::clamp<std::size_t>(20'000 / (spaces_.size() + 1), 8, 2000);
  for (SearchSpace& space : spaces_) {
    std::uint64_t tries = 100 * sample;
    for (const Configuration& each : space.find_valid(sample, tries))
      compare_with_searches(space.sweep_of(each), space.point_of(each));
  }
}

}  // namespace warpsweep
