#include "model/formula.hpp"

#include <fmt/format.h>

#include <cmath>
#include <deque>

namespace warpsweep {
namespace {

constexpr std::string_view failing_text = "1 / 0";
// A chain of comparisons repeats its inner operands, so nested chains could grow without bound.
constexpr std::size_t max_formula_bytes = 1 << 24;

// With an exponent, a whole number would be read back as an integer.
std::string real_literal(double number) {
  std::array<char, 400> digits{};
  const std::string text(digits.data(),
                         std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed).ptr);
  return has_text(text, ".") ? text : text + ".0";
}

}  // namespace

Formula::Formula(const Value& constant) {
  if (const auto* text = std::get_if<std::string_view>(&constant)) {
    constant_ = std::string(*text);
    text_ = failing_text;  // Text is only ever compared with other text.
    level_ = Level::product;
    return;
  }
  if (const auto* integer = std::get_if<std::int64_t>(&constant)) {
    constant_ = *integer;
    text_ = *integer != INT64_MIN ? std::to_string(*integer) : fmt::format("(-{} - 1)", INT64_MAX);
  } else {
    constant_ = as_real(constant);
    text_ = std::isfinite(as_real(constant)) ? real_literal(as_real(constant))
                                             : fmt::format("({})", failing_text);
  }
  level_ = text_.starts_with('-') ? Level::sign : Level::atom;
}

Formula Formula::named(std::string name) { return {std::move(name), Level::atom}; }

Formula Formula::error() { return {std::string(failing_text), Level::product}; }

bool Formula::is_error() const { return !constant_ && text_ == failing_text; }

std::optional<Value> Formula::constant() const {
  if (!constant_) return std::nullopt;
  return std::visit([](const auto& each) { return Value(each); }, *constant_);
}

std::string Formula::at_least(Level level) const { return level_ < level ? "(" + text_ + ")" : text_; }

Formula Formula::apply(Operator operation, const Formula& right) const {
  if (is_error() || right.is_error() || text_.size() + right.text_.size() > max_formula_bytes) return error();
  if (constant_ && right.constant_) {
    try {
      return Formula(warpsweep::apply(operation, *constant(), *right.constant()));
    } catch (const ArithmeticError&) {
      return error();
    }
  }
  // No number equals a text, but working the number out may still fail.
  if (const Formula& number = is_text() ? right : *this;
      operation >= Operator::equal && (is_text() || right.is_text()))
    return number.apply(operation == Operator::equal ? Operator::unequal : Operator::equal, number);

  using enum Level;
  static constexpr std::array<std::pair<std::string_view, Level>, 16> spellings{{{"+", sum},
                                                                                 {"-", sum},
                                                                                 {"*", product},
                                                                                 {"/", product},
                                                                                 {"%", product},
                                                                                 {"^", power},
                                                                                 {"<<", shift},
                                                                                 {"min", atom},
                                                                                 {"max", atom},
                                                                                 {"ceil_div", atom},
                                                                                 {"<", comparison},
                                                                                 {"<=", comparison},
                                                                                 {">", comparison},
                                                                                 {">=", comparison},
                                                                                 {"==", comparison},
                                                                                 {"!=", comparison}}};
  const auto [symbol, level] = spellings.at(static_cast<std::size_t>(operation));
  if (level == atom) return named(fmt::format("{}({}, {})", symbol, text_, right.text_));
  const auto tighter = static_cast<Level>(static_cast<int>(level) + 1);
  const bool groups_to_the_left = level != power && level != comparison;
  return {fmt::format("{} {} {}", at_least(groups_to_the_left ? level : tighter), symbol,
                      right.at_least(tighter)),
          level};
}

Formula Formula::inverted() const {
  if (is_error() || is_text()) return error();
  if (constant_) return Formula(std::int64_t{is_true(*constant()) ? 0 : 1});
  return {"not " + at_least(Level::shift), Level::negation};
}

// `stops_at` is the truth of the left side at which the right is not looked at.
Formula Formula::joined(const Formula& right, bool stops_at) const {
  const auto as_truth = [](const Formula& each) {
    if (each.constant_) return each.inverted().inverted();
    return each.level_ <= Level::comparison ? each : each.apply(Operator::unequal, Formula(std::int64_t{0}));
  };
  if (is_error() || is_text()) return error();
  if (constant_) return as_truth(is_true(*constant()) == stops_at ? *this : right);
  if (right.constant_ && !right.is_text() && is_true(*right.constant()) != stops_at) return as_truth(*this);
  const Level level = stops_at ? Level::either : Level::both;
  return {fmt::format("{} {} {}", at_least(level), stops_at ? "or" : "and", right.at_least(level)), level};
}

Formula Formula::of_term(const Expression::Term& term, const std::function<Formula(std::size_t)>& read) {
  if (term.form == Expression::Term::Form::operand) return read(term.operands[0]);
  std::deque<Formula> operands;  // They own the texts of their values.
  const auto value_at = [&](std::size_t operand) {
    return operands.emplace_back(read(operand)).constant().value_or(std::int64_t{0});
  };
  try {
    std::string block_text;
    return Formula(term.value(value_at, block_text));
  } catch (const ArithmeticError&) {
    return error();
  }
}

// No jump is taken. Its condition waits, and joins the top of the stack at its target.
Formula Formula::of(const Expression& expression, const std::function<Formula(std::size_t)>& read) {
  using enum Expression::Action;
  std::vector<Formula> stack;
  std::vector<std::pair<Expression::Step, Formula>> jumps;
  const auto pop = [&] {
    Formula top = std::move(stack.back());
    stack.pop_back();
    return top;
  };
  for (std::size_t at = 0; at < expression.program.size(); ++at) {
    const Expression::Step& step = expression.program[at];
    if (step.action == push) {
      stack.push_back(of_term(expression.terms[step.argument], read));
    } else if (step.action == negate) {
      stack.push_back(Formula(std::int64_t{0}).apply(Operator::subtract, pop()));
    } else if (step.action == invert) {
      // The two before the target of `and` or `or` only make the right side 0 or 1, as joined() does.
      const bool ends_a_join =
          !jumps.empty() && jumps.back().first.action != chain && jumps.back().first.argument <= at + 2;
      if (!ends_a_join) stack.push_back(pop().inverted());
    } else if (step.action == Expression::Action::apply || step.action == chain) {
      const Formula right = pop(), result = pop().apply(step.operation, right);
      if (step.action == chain) jumps.emplace_back(step, result);
      stack.push_back(step.action == chain ? right : result);
    } else {
      jumps.emplace_back(step, pop());
    }
    for (; !jumps.empty() && jumps.back().first.argument == at + 1; jumps.pop_back())
      stack.back() = jumps.back().second.joined(stack.back(), jumps.back().first.action == or_else);
  }
  return stack.back();
}

}  // namespace warpsweep
