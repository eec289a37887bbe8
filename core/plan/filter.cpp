#include "plan/filter.hpp"

namespace warpsweep {

bool matches(const std::vector<ValueList>& axes, std::span<const ValueId> point,
             const std::size_t* positions) {
  if (axes.size() == 1) return axes[0].contains(point[positions[0]]);
  for (std::uint64_t i = 0; i < axes[0].size(); ++i) {
    const auto same = [&](std::size_t axis) { return axes[axis][i] == point[positions[axis]]; };
    if (same(0) && same(1) && same(2)) return true;
  }
  return false;
}

bool Filter::applies_to(std::span<const ValueId> point) const {
  return std::ranges::none_of(positions, [&](std::size_t at) { return point[at] == no_value; });
}

bool Filter::passes(std::span<const ValueId> point) const {
  if (!applies_to(point)) return true;
  if (const auto* exclusion = std::get_if<Rule::Exclusion>(&rule->test)) {
    const std::size_t* next = positions.data();
    return !std::ranges::all_of(*exclusion, [&](const std::vector<ValueList>& axes) {
      return matches(axes, point, std::exchange(next, next + axes.size()));
    });
  }
  const auto& required = std::get<Expression>(rule->test);
  const auto read = [&](std::size_t operand) {
    const ValueId id = point[positions[operand]];
    return id >= min_integer ? Value(id) : value_in(required.operands[operand].kind, pool->text(id));
  };
  try {
    return is_true(required.evaluate(std::ref(read)));
  } catch (const ArithmeticError& error) {
    Strings values;
    for (std::size_t i = 0; i < positions.size(); ++i)
      values.push_back(fmt::format("{} = {}", axis_name(rule->columns[i]),
                                   printable(pool->spell(point[positions[i]]), 40)));
    refuse(rule->where.value(), "{} {}{}{}", quote(required.text), error.cause,
           values.empty() ? "" : ", where ", join(values));
  }
}

bool Filter::passes_so_far(std::span<const ValueId> point) const {
  try {
    return passes(point);
  } catch (const Mistake&) {
    if (timing == Timing::guarded) return true;
    throw;
  }
}

bool Filter::may_pass(std::span<const std::pair<ValueId, ValueId>> ranges) const {
  const auto* required = std::get_if<Expression>(&rule->test);
  const auto read = [&](std::size_t operand) {
    const auto [low, high] = ranges[positions[operand]];
    return low >= min_integer ? Bounds({low, high}) : std::nullopt;
  };
  return required == nullptr ||
         std::ranges::any_of(positions, [&](std::size_t at) { return ranges[at].first == no_value; }) ||
         truth_of(required->bounds(std::ref(read))).high != 0;
}

std::vector<Filter> filters_of(std::span<const Rule> rules, const Plan& plan) {
  std::vector<Filter> filters;
  for (const Rule& rule : rules) {
    Filter& filter = filters.emplace_back(&rule, plan.pool.get());
    for (const std::string& column : rule.columns) filter.positions.push_back(plan.position_of(column));
  }
  return filters;
}

std::vector<Filter> filters_before_resolving(std::span<const Rule> rules, const Plan& plan) {
  std::vector<Filter> filters = filters_of(rules, plan);
  for (auto usual = Filter::Timing::at_once; Filter & filter : filters) {
    filter.timing = filter.rule->reads_derived ? Filter::Timing::after_resolve : usual;
    if (filter.rule->reads_derived) usual = Filter::Timing::guarded;
  }
  return filters;
}

}  // namespace warpsweep
