// Parses a rule or a number by precedence climbing.
#pragma once

#include "model/expression.hpp"
#include "syntax/tokens.hpp"

namespace warpsweep {

// An expression whose names are not bound yet.
struct Parsed {
  // A name that is compared with one other term, as in `memory == "pinned"`.
  struct Comparison {
    std::size_t name, other;  // Their terms.
  };

  Expression expression;     // Its terms are the constants as they stand.
  std::vector<Token> terms;  // The token of each.
  std::vector<Comparison> comparisons;
  bool is_quantity = false;  // Its outermost operator is arithmetic, so it is no condition.
};

// Throws a Mistake at `where`.
Parsed parse_expression(std::vector<Token> tokens, std::string_view source, const Location& where);

}  // namespace warpsweep
