#include "model/expression.hpp"

#include <boost/container/small_vector.hpp>

#include "model/data_types.hpp"

namespace warpsweep {
namespace {

using Form = Expression::Term::Form;

// A plain assignment loads the whole variant just after narrow stores to it, which stalls the processor. That
// took a fifth of the time of planning.
void assign(Value& target, const Value& value) {
  std::visit([&](const auto& each) { target = each; }, value);
}

Bounds bounds_of(const Expression::Term& term, const std::function<Bounds(std::size_t)>& read) {
  if (term.form == Form::operand) return read(term.operands[0]);
  if (term.form == Form::threads || term.form == Form::block) {
    const Bounds rows = apply(Operator::multiply, read(term.operands[1]), read(term.operands[2]));
    if (term.form == Form::threads || (rows && rows->high == 1))
      return apply(Operator::multiply, read(term.operands[0]), rows);
  }
  const auto* integer = term.form == Form::constant ? std::get_if<std::int64_t>(&term.constant) : nullptr;
  return integer != nullptr ? Bounds({*integer, *integer}) : std::nullopt;
}

}  // namespace

Value value_in(Kind kind, std::string_view cell) {
  const auto whole = kind != Kind::real ? parse<std::int64_t>(cell) : std::nullopt;
  if (whole && std::to_string(*whole) == cell) return *whole;
  if (kind != Kind::real && kind != Kind::define) return cell;
  if (cell == "true" || cell == "false") return std::int64_t{cell == "true" ? 1 : 0};
  const auto real = parse<double>(cell);
  return real ? Value(*real) : Value(cell);
}

Value Expression::Term::value(const std::function<Value(std::size_t)>& read, std::string& block_text) const {
  if (form == Form::constant) return std::visit([](const auto& each) { return Value(each); }, constant);
  if (form == Form::operand) return read(operands[0]);
  const Value first = read(operands[0]);
  if (form == Form::size_of_type) {
    const auto* name = std::get_if<std::string_view>(&first);
    const DataType* type = name != nullptr ? find_data_type(*name) : nullptr;
    if (type == nullptr) throw ArithmeticError{"takes the size of what is not an element type"};
    return static_cast<std::int64_t>(type->bytes());
  }
  const Value y = read(operands[1]), z = read(operands[2]);
  const Value rows = apply(Operator::multiply, y, z);
  if (form == Form::threads || as_real(rows) == 1) return apply(Operator::multiply, first, rows);
  const auto extent = [](const Value& each) { return static_cast<std::uint64_t>(as_real(each)); };
  if (block_text.empty()) block_text = to_string({extent(first), extent(y), extent(z)});
  return block_text;
}

const Expression::Operand* Expression::lone_operand() const {
  return program.size() == 1 && terms[0].form == Form::operand ? operands.data() : nullptr;
}

Value Expression::evaluate(const std::function<Value(std::size_t)>& read, Wanted wanted) const {
  boost::container::small_vector<Value, 8> stack;
  std::string block_text;
  for (std::size_t at = 0; at < program.size();) {
    const Step& step = program[at++];
    if (step.action == Action::push) {
      assign(stack.emplace_back(), terms[step.argument].value(read, block_text));
      continue;
    }
    Value& top = stack.back();
    if (step.action == Action::negate) {
      top = apply(Operator::subtract, std::int64_t{0}, top);
    } else if (step.action == Action::invert) {
      top = std::int64_t{is_true(top) ? 0 : 1};
    } else if (step.action == Action::apply || step.action == Action::chain) {
      Value& below = stack[stack.size() - 2];
      if (wanted == Wanted::real && std::holds_alternative<std::int64_t>(below)) below = as_real(below);
      assign(below, apply(step.operation, below, top));
      if (step.action == Action::chain && is_true(below)) {
        below = top;
      } else if (step.action == Action::chain) {
        at = step.argument;
      }
      stack.pop_back();
    } else if (const bool truth = is_true(top); truth == (step.action == Action::or_else)) {
      top = std::int64_t{truth ? 1 : 0};
      at = step.argument;
    } else {
      stack.pop_back();
    }
  }
  if (std::holds_alternative<std::string_view>(stack.back())) throw ArithmeticError{"is no number"};
  return stack.back();
}

// No jump is taken. The value with which one may arrive is noted, and joins the top of the stack at its
// target.
Bounds Expression::bounds(const std::function<Bounds(std::size_t)>& read) const {
  struct Jump {
    std::size_t target;
    Interval value;
    bool is_certain;
  };
  std::vector<Bounds> stack;
  std::vector<Jump> jumps;
  const auto pop = [&] {
    const Bounds top = stack.back();
    stack.pop_back();
    return top;
  };
  const auto may_jump = [&](const Step& step, const Bounds& condition, std::int64_t truth) {
    const auto [low, high] = truth_of(condition);
    if (low == truth || high == truth) jumps.push_back({step.argument, {truth, truth}, low == high});
  };
  for (std::size_t at = 0; at < program.size(); ++at) {
    const Step& step = program[at];
    if (step.action == Action::push) {
      stack.push_back(bounds_of(terms[step.argument], read));
    } else if (step.action == Action::negate) {
      stack.push_back(apply(Operator::subtract, Bounds({0, 0}), pop()));
    } else if (step.action == Action::invert) {
      stack.push_back(apply(Operator::subtract, Bounds({1, 1}), Bounds(truth_of(pop()))));
    } else if (step.action == Action::apply || step.action == Action::chain) {
      const Bounds right = pop(), result = apply(step.operation, pop(), right);
      if (step.action == Action::chain) may_jump(step, result, 0);
      stack.push_back(step.action == Action::chain ? right : result);
    } else {
      may_jump(step, pop(), step.action == Action::or_else ? 1 : 0);
    }
    for (; !jumps.empty() && jumps.back().target == at + 1; jumps.pop_back())
      stack.back() = jumps.back().is_certain ? jumps.back().value : either(stack.back(), jumps.back().value);
  }
  return stack.back();
}

}  // namespace warpsweep
