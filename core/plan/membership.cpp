#include "plan/membership.hpp"

#include "plan/conditions.hpp"
#include "sweep/reader.hpp"

namespace warpsweep {
namespace {

// A point at which a rule cannot be worked out is none that the sweep could run.
bool breaks_a_rule(const std::vector<Filter>& filters, std::span<const ValueId> point) {
  try {
    return !std::ranges::all_of(filters, [&](const Filter& filter) { return filter.passes(point); });
  } catch (const Mistake&) {
    return true;
  }
}

}  // namespace

Membership::Membership(const Plan& plan) : plan_(&plan), frame_{.columns = plan.columns, .pool = plan.pool} {
  for (const Sweep& sweep : plan.sweeps)
    frame_.sweeps.push_back({.plugin = sweep.plugin, .axes = sweep.written_axes.value_or(sweep.axes)});
  add_missing(frame_.columns, columns_of(frame_.sweeps));

  const Held none(frame_.columns.size());
  std::vector<Filter> no_rules;
  for (std::size_t i = 0; i < frame_.sweeps.size(); ++i) {
    Entry& entry = entries_.emplace_back();
    entry.filters = filters_of(plan.sweeps[i].rules, frame_);
    for (const bool cpu_only : {false, true})
      append(entry.listed, spaces_of(frame_.sweeps[i], cpu_only, frame_, none, no_rules));
    for (const Variant& variant : plan.sweeps[i].plugin.variants) {
      const ValueId id = plan.pool->add(variant.name);
      if (std::ranges::count(entry.listed, id, &Space::variant) == 0)
        entry.unlisted.emplace_back(frame_.sweeps[i], variant, id, frame_, none, no_rules);
    }
  }
}

std::vector<ValueId> Membership::values_of(const Point& point, const Descriptor& plugin) const {
  return each_of(frame_.columns, [&](const std::string& column) {
    const Buffer* buffer = memory_prefix.starts(column)
                               ? find_named(plugin.buffers, memory_prefix.remove_from(column))
                               : nullptr;
    const bool follows_memory = buffer != nullptr && !buffer->resident && point[column].empty();
    return encode_cell(plugin, column, follows_memory ? point["memory"] : point[column], *frame_.pool);
  });
}

Membership::Fit Membership::fit_in(std::size_t sweep, Space& space, const Point& point) {
  const Descriptor& plugin = plan_->sweeps[sweep].plugin;
  std::vector<ValueId> values = values_of(point, plugin);
  Strings unlisted = each_of(space.differences(values), [&](std::size_t at) { return frame_.columns[at]; });
  for (const auto& [column, value] : point.cells) {
    if (!contains(frame_.columns, column)) unlisted.push_back(column);
  }
  std::erase_if(unlisted, [&](const std::string& column) {
    const Parameter* parameter = plugin.parameter_in(column);
    return (parameter != nullptr && parameter->derived) ||
           (memory_prefix.starts(column) && !contains(frame_.columns, column) &&
            point[column] == point["memory"]);
  });
  values[frame_.position_of("variant")] = space.listed();
  return {&plan_->sweeps[sweep], std::move(unlisted), breaks_a_rule(entries_[sweep].filters, values), values};
}

std::vector<Membership::Fit> Membership::fits(const Point& point) {
  const ValueId variant = frame_.pool->add(point["variant"]);
  std::vector<Fit> found;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (plan_->sweeps[i].plugin.name != point["plugin"]) continue;
    for (Space& space : entries_[i].listed) {
      if (space.variant() == variant) found.push_back(fit_in(i, space, point));
    }
    for (Space& space : entries_[i].unlisted) {
      if (space.variant() == variant)
        found.emplace_back(fit_in(i, space, point)).unlisted.emplace_back("variant");
    }
  }
  return found;
}

// Each entry that has the point's configuration has a say, even if it lists other problems. A rule that the
// point itself breaks is about another range of problems.
std::string Membership::condition(const Point& point) {
  std::vector<Fit> relevant = fits(point);
  const auto has_configuration = [](const Fit& fit) {
    return std::ranges::none_of(fit.unlisted,
                                [&](const std::string& column) { return fit.sweep->plugin.tunes(column); });
  };
  if (std::ranges::any_of(relevant, has_configuration))
    std::erase_if(relevant, std::not_fn(has_configuration));
  Formula all(std::int64_t{1});
  NameSet seen;  // Entries often share their rules.
  for (const Fit& fit : relevant) {
    for (const Filter& filter :
         entries_[static_cast<std::size_t>(fit.sweep - plan_->sweeps.data())].filters) {
      if (!depends_on_problem(*filter.rule, fit.sweep->plugin) ||
          (fit.is_forbidden && breaks_a_rule({filter}, fit.values)))
        continue;
      const Formula own = condition_of(filter, fit.values, fit.sweep->plugin);
      if (seen.insert(own.text()).second) all = all.both(own);
    }
  }
  return all.text();
}

}  // namespace warpsweep
