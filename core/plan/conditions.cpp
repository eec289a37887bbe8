#include "plan/conditions.hpp"

namespace warpsweep {
namespace {

Formula integer_formula(std::int64_t number) { return Formula(number); }

// An export compares a wanted problem only with tuned ones that have the same texts. So a problem's texts are
// constants here, like the configuration, and only its numbers stay open.
class RuleAtPoint {
 public:
  RuleAtPoint(const Filter& filter, std::span<const ValueId> point, const Descriptor& plugin)
      : filter_(&filter), point_(point), plugin_(&plugin) {}

  Formula condition() const {
    if (const auto* exclusion = std::get_if<Rule::Exclusion>(&filter_->rule->test))
      return excluded(*exclusion).inverted();
    return Formula::of(std::get<Expression>(filter_->rule->test),
                       [this](std::size_t i) { return operand(i); });
  }

 private:
  Kind kind_of(std::size_t column) const {
    if (const auto* required = std::get_if<Expression>(&filter_->rule->test))
      return required->operands[column].kind;
    const Parameter* parameter = plugin_->parameter_in(filter_->rule->columns[column]);
    return parameter != nullptr ? parameter->kind : Kind::text;
  }

  Value value_of(std::size_t column, ValueId id) const {
    return id >= min_integer ? Value(id) : value_in(kind_of(column), filter_->pool->text(id));
  }

  Value own_value(std::size_t column) const { return value_of(column, point_[filter_->positions[column]]); }

  bool is_open(std::size_t column) const {
    return !plugin_->tunes(filter_->rule->columns[column]) &&
           !std::holds_alternative<std::string_view>(own_value(column));
  }

  Formula operand(std::size_t column) const {
    if (!is_open(column)) return Formula(own_value(column));
    const std::string& name = filter_->rule->columns[column];
    return kind_of(column) == Kind::real ? Formula::named_real(name) : Formula::named(name);
  }

  Formula is_in_run(std::size_t column, const ValueList& values, const ValueList::Run& run) const {
    using enum Operator;
    const Formula name = operand(column);
    if (run.count == 1 || run.step == 0) return name.apply(equal, Formula(value_of(column, run.first)));
    const auto [low, high] = values.extremes(run.start, run.start + run.count);
    Formula is_inside =
        name.apply(at_least, integer_formula(low)).both(name.apply(at_most, integer_formula(high)));
    if (run.step == 1 || run.step == -1) return is_inside;
    const Formula beyond_a_step =
        name.apply(subtract, integer_formula(low)).apply(remainder, integer_formula(run.step));
    return is_inside.both(beyond_a_step.apply(equal, integer_formula(0)));
  }

  Formula excluded(const Rule::Exclusion& exclusion) const {
    Formula all = integer_formula(1);
    for (std::size_t column = 0; const std::vector<ValueList>& axes : exclusion) {
      Formula any = integer_formula(0);
      if (is_open(column)) {
        for (const ValueList::Run& run : axes[0].runs()) any = any.either(is_in_run(column, axes[0], run));
      } else if (matches(axes, point_, &filter_->positions[column])) {
        any = integer_formula(1);
      } else {
        return any;
      }
      all = all.both(any);
      column += axes.size();
    }
    return all;
  }

  const Filter* filter_;
  std::span<const ValueId> point_;
  const Descriptor* plugin_;
};

}  // namespace

bool depends_on_problem(const Rule& rule, const Descriptor& plugin) {
  return std::ranges::any_of(rule.columns,
                             [&](const std::string& column) { return plugin.is_problem_column(column); });
}

Formula condition_of(const Filter& filter, std::span<const ValueId> point, const Descriptor& plugin) {
  return filter.applies_to(point) ? RuleAtPoint(filter, point, plugin).condition() : integer_formula(1);
}

}  // namespace warpsweep
