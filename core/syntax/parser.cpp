#include "syntax/parser.hpp"

#include <cmath>
#include <span>

namespace warpsweep {
namespace {

enum Level : std::uint8_t { any, both, negation, comparing, shifting, sum, product, sign, exponent };

struct Infix {
  std::string_view symbol;
  Level level;
  Operator operation;
};

constexpr std::array<Infix, 15> infixes{{
    {"or", any, {}},
    {"and", both, {}},
    {"<", comparing, Operator::less},
    {"<=", comparing, Operator::at_most},
    {">", comparing, Operator::greater},
    {">=", comparing, Operator::at_least},
    {"==", comparing, Operator::equal},
    {"!=", comparing, Operator::unequal},
    {"<<", shifting, Operator::shift},
    {"+", sum, Operator::add},
    {"-", sum, Operator::subtract},
    {"*", product, Operator::multiply},
    {"/", product, Operator::divide},
    {"%", product, Operator::remainder},
    {"^", exponent, Operator::power},
}};

// NOLINTBEGIN(misc-no-recursion): `depth` bounds it.
class Parser {
 public:
  Parser(std::vector<Token> tokens, std::string_view source, const Location& where)
      : tokens_(std::move(tokens)), source_(source), where_(where) {}

  Parsed parse_all() {
    parse(any, 0);
    if (next().type != Token::Type::end) unexpected("an operator");
    return std::move(parsed_);
  }

 private:
  using Action = Expression::Action;
  using Step = Expression::Step;

  const Token& next() const { return tokens_[at_]; }
  std::vector<Step>& program() { return parsed_.expression.program; }

  bool take(std::string_view symbol) {
    const bool found = next().type == Token::Type::symbol && next().text == symbol;
    at_ += found ? 1 : 0;
    return found;
  }

  const Infix* next_infix(Level lowest) const {
    const auto* found = std::ranges::find(infixes, next().text, &Infix::symbol);
    return next().type == Token::Type::symbol && found != infixes.end() && found->level >= lowest ? found
                                                                                                  : nullptr;
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    refuse(where_, "expected {} in {}, found {}", wanted, quote(source_),
           next().type == Token::Type::end ? "its end" : quote(next().text));
  }

  std::size_t emit(Action action, Operator operation = {}, std::size_t argument = 0) {
    program().push_back({action, operation, argument});
    parsed_.is_quantity = action == Action::negate || (action == Action::apply && operation < Operator::less);
    return program().size() - 1;
  }

  void operand(std::size_t depth) {
    if (depth > max_nesting) refuse(where_, "nesting is deeper than {} in {}", max_nesting, quote(source_));
    if (take("(")) {
      parse(any, depth + 1);
      if (!take(")")) unexpected("')'");
    } else if (take("not")) {
      parse(negation, depth + 1);
      emit(Action::invert);
    } else if (take("-")) {
      parse(sign, depth + 1);
      emit(Action::negate);
    } else if (take("+")) {
      parse(sign, depth + 1);
    } else if (next().type == Token::Type::function) {
      call(depth + 1);
    } else if (next().type == Token::Type::symbol || next().type == Token::Type::end) {
      unexpected("a number or a name");
    } else if (next().type == Token::Type::name && tokens_[at_ + 1].type == Token::Type::symbol &&
               tokens_[at_ + 1].text == "(") {
      refuse(where_,
             "{} is not a function; there are min, max, ceil_div, sizeof and length, and x ^ 0.5 is a square "
             "root",
             quote(next().text));
    } else {
      emit(Action::push, {}, parsed_.terms.size());
      parsed_.terms.push_back(tokens_[at_++]);
    }
  }

  void call(std::size_t depth) {
    const std::string& name = tokens_[at_++].text;
    const Operator operation = name == "min"   ? Operator::min
                               : name == "max" ? Operator::max
                                               : Operator::ceil_div;
    take("(");
    parse(any, depth);
    if (next().type == Token::Type::end)
      refuse(where_,
             "{} ends too soon. Inside [ ] or {{ }}, YAML splits a value at each comma, so put the whole "
             "expression in quotes",
             quote(source_));
    if (!take(",")) unexpected("','");
    do {
      parse(any, depth);
      emit(Action::apply, operation);
    } while (operation != Operator::ceil_div && take(","));
    if (!take(")")) unexpected("')'");
  }

  void parse(Level lowest, std::size_t depth) {
    operand(depth);
    while (const Infix* infix = next_infix(lowest)) {
      if (infix->level == comparing) {
        comparisons(depth);
        continue;
      }
      ++at_;
      if (infix->level <= both) {
        const std::size_t jump = emit(infix->level == any ? Action::or_else : Action::and_then);
        parse(static_cast<Level>(infix->level + 1), depth);
        emit(Action::invert);  // Twice, which makes it 0 or 1.
        emit(Action::invert);
        program()[jump].argument = program().size();
      } else {
        // Powers group to the right, so a tower of them nests.
        const bool is_power = infix->level == exponent;
        parse(is_power ? sign : static_cast<Level>(infix->level + 1), is_power ? depth + 1 : depth);
        emit(Action::apply, infix->operation);
        if (infix->operation == Operator::subtract) fold_near_limit();
      }
    }
  }

  // 2^63 - 1 and (1 << 63) - 1 fit 64 bits, though their first step does not, so they become one number.
  void fold_near_limit() {
    constexpr std::size_t length = 5;  // base, exponent, ^, offset, -
    if (program().size() < length) return;
    const std::span steps = std::span(program()).last(length);
    const auto literal = [&](std::size_t step) -> long double {
      const Token* token =
          steps[step].action == Action::push ? &parsed_.terms[steps[step].argument] : nullptr;
      return token != nullptr && token->type == Token::Type::integer ? token->integer : 0;
    };
    const Operator operation = steps[2].action == Action::apply ? steps[2].operation : Operator::add;
    const long double first_step = operation == Operator::power   ? std::pow(literal(0), literal(1))
                                   : operation == Operator::shift ? literal(0) * std::exp2(literal(1))
                                                                  : 0;
    if (first_step != 0x1p63L || literal(3) < 1) return;
    Token& folded = parsed_.terms[steps[0].argument];
    folded.integer = static_cast<std::int64_t>(first_step - literal(3));
    folded.text = std::to_string(folded.integer);
    program().resize(program().size() - length + 1);
    parsed_.terms.resize(parsed_.terms.size() - 2);
  }

  // `a < b <= c` means `a < b and b <= c`.
  void comparisons(std::size_t depth) {
    std::vector<std::size_t> jumps;
    const auto next_comparison = [&] {
      const Infix* infix = next_infix(comparing);
      return infix != nullptr && infix->level == comparing ? infix : nullptr;
    };
    for (const Infix* infix = next_comparison(); infix != nullptr; infix = next_comparison()) {
      ++at_;
      const Step left = program()[program().size() - (jumps.empty() ? 1 : 2)];
      parse(shifting, depth);
      note_comparison(left, program().back());
      const std::size_t step =
          emit(next_comparison() != nullptr ? Action::chain : Action::apply, infix->operation);
      jumps.push_back(step);
    }
    for (const std::size_t jump : jumps) program()[jump].argument = program().size();
  }

  void note_comparison(const Step& left, const Step& right) {
    if (left.action != Action::push || right.action != Action::push) return;
    const auto is_name = [&](const Step& step) {
      return parsed_.terms[step.argument].type == Token::Type::name;
    };
    if (is_name(left)) parsed_.comparisons.push_back({left.argument, right.argument});
    if (is_name(right)) parsed_.comparisons.push_back({right.argument, left.argument});
  }

  std::vector<Token> tokens_;
  Parsed parsed_;
  std::string_view source_;
  Location where_;
  std::size_t at_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Parsed parse_expression(std::vector<Token> tokens, std::string_view source, const Location& where) {
  Parsed parsed = Parser(std::move(tokens), source, where).parse_all();
  parsed.expression.text = trim(source);
  for (const Token& token : parsed.terms) {
    auto& constant = parsed.expression.terms.emplace_back().constant = token.integer;
    if (token.type == Token::Type::real) constant = token.real;
    if (token.type == Token::Type::text) constant = token.text;
  }
  return parsed;
}

}  // namespace warpsweep
