// An expression as text, made from its parts. Whatever is constant is worked out on the way, and the text
// evaluates just as the parts would, errors included.
#pragma once

#include "model/expression.hpp"

namespace warpsweep {

class Formula {
 public:
  explicit Formula(const Value& constant);
  static Formula named(std::string name);  // It stands for a number.
  // The same for a real, whose value may look like an integer. No other formula has this text in it.
  static Formula named_real(const std::string& name) { return {"1.00 * " + name, Level::product}; }
  // The expression with a formula in place of each operand. Only a plain operand may get one that is not
  // constant.
  static Formula of(const Expression& expression, const std::function<Formula(std::size_t)>& read);

  Formula apply(Operator operation, const Formula& right) const;
  Formula both(const Formula& right) const { return joined(right, false); }
  Formula either(const Formula& right) const { return joined(right, true); }
  Formula inverted() const;

  std::string text() const { return at_least(Level::either); }

 private:
  // How tightly the outermost operator binds.
  enum class Level : std::uint8_t {
    either,
    both,
    negation,
    comparison,
    shift,
    sum,
    product,
    sign,
    power,
    atom
  };

  Formula(std::string text, Level level) : text_(std::move(text)), level_(level) {}
  static Formula error();
  static Formula of_term(const Expression::Term& term, const std::function<Formula(std::size_t)>& read);

  std::optional<Value> constant() const;
  bool is_text() const { return constant_ && std::holds_alternative<std::string>(*constant_); }
  bool is_error() const;
  std::string at_least(Level level) const;  // In brackets if it binds less tightly.
  Formula joined(const Formula& right, bool stops_at) const;

  std::optional<std::variant<std::int64_t, double, std::string>> constant_;
  std::string text_;
  Level level_ = Level::atom;
};

}  // namespace warpsweep
