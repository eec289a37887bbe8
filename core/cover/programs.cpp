#include "cover/programs.hpp"

#include "cover/conditions.hpp"

namespace warpsweep {
namespace {

// A Formula has no chains of comparisons, and a negation becomes a product with -1.
lookup::Action action_of(const Expression::Step& step) {
  using enum Expression::Action;
  constexpr auto first_operator = static_cast<int>(lookup::Action::add);
  static_assert(first_operator + static_cast<int>(Operator::unequal) ==
                static_cast<int>(lookup::Action::unequal));
  if (step.action == invert) return lookup::Action::invert;
  if (step.action == or_else) return lookup::Action::or_else;
  if (step.action == and_then) return lookup::Action::and_then;
  if (step.action == negate) return lookup::Action::multiply;
  return static_cast<lookup::Action>(first_operator + static_cast<int>(step.operation));
}

}  // namespace

lookup::Step Programs::push(const lookup::Number& constant) {
  const auto [known, is_new] = constant_places_.try_emplace({constant.is_real, constant.whole, constant.real},
                                                            static_cast<int>(constants.size()));
  if (is_new) constants.push_back(constant);
  return {lookup::Action::constant, known->second};
}

lookup::Step Programs::push(const Expression& condition, const Expression::Term& term,
                            const Strings& fields) {
  if (term.form == Expression::Term::Form::operand)
    return {lookup::Action::field,
            static_cast<int>(index_of(fields, condition.operands[term.operands[0]].name))};
  const auto* whole = std::get_if<std::int64_t>(&term.constant);
  return push(whole != nullptr ? lookup::number(static_cast<long long>(*whole))
                               : lookup::number(std::get<double>(term.constant)));
}

std::pair<int, int> Programs::add(const std::string& condition, const Strings& fields) {
  using Action = Expression::Action;
  const auto [known, is_new] = step_places_.try_emplace(condition);
  if (!is_new) return known->second;
  const Expression expression = read_condition(condition);
  std::vector<int> places{
      static_cast<int>(steps.size())};  // Of each of the expression's steps, and of its end.
  for (const Expression::Step& step : expression.program)
    places.push_back(places.back() + (step.action == Action::negate ? 2 : 1));

  for (std::size_t size = 0; const Expression::Step& step : expression.program) {
    if (step.action == Action::negate) steps.push_back(push(lookup::number(-1LL)));
    const bool jumps = step.action == Action::or_else || step.action == Action::and_then;
    steps.push_back(step.action == Action::push
                        ? push(expression, expression.terms[step.argument], fields)
                        : lookup::Step{action_of(step), jumps ? places[step.argument] : 0});
    if (step.action == Action::push) ++size;
    if (step.action == Action::apply || jumps) --size;
    stack_size = std::max(stack_size, size + 1);
  }
  return known->second = {places.front(), places.back()};
}

}  // namespace warpsweep
