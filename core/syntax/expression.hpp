// A rule or a number, parsed by precedence climbing into a program for a small stack machine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "syntax/bounds.hpp"
#include "syntax/tokens.hpp"

namespace warpsweep {

class Expression {
 public:
  // Gives the value of the name that is token `index`.
  using Lookup = std::function<Value(std::size_t index)>;

  // A name that is compared with a literal and nothing else, as in `memory == "pinned"`.
  struct Comparison {
    std::size_t name, literal;  // Their tokens.
  };

  Expression(std::vector<Token> tokens, std::string_view source, const Location& where);

  std::vector<Token>& tokens() { return tokens_; }
  const std::vector<Comparison>& comparisons() const { return comparisons_; }
  // Whether its outermost operator is arithmetic, so that it is a quantity and not a condition.
  bool is_quantity() const { return is_quantity_; }

  Value evaluate(const Lookup& lookup) const;  // Throws ArithmeticError.
  // What it may evaluate to while each name stays within the bounds that `lookup` gives for its token.
  Bounds bounds(const std::function<Bounds(std::size_t index)>& lookup) const;

 private:
  class Parser;

  enum class Action : std::uint8_t {
    push,  // The token `argument`.
    apply,
    negate,
    invert,
    chain,    // A comparison with another after it: keeps its right side, or jumps to `argument` with false.
    or_else,  // Jumps to `argument` if the top is true, and pops it otherwise.
    and_then  // The same if it is false.
  };
  struct Step {
    Action action;
    Operator operation;
    std::size_t argument;
  };

  std::vector<Token> tokens_;
  std::vector<Step> program_;
  std::vector<Comparison> comparisons_;
  bool is_quantity_ = false;
  mutable std::vector<Value> stack_;  // Kept, since a rule runs millions of times.
};

}  // namespace warpsweep
