// Cuts an expression or a number into tokens, and parses those by precedence climbing.
#pragma once

#include "model/expression.hpp"
#include "syntax/mistakes.hpp"

namespace warpsweep {

struct Token {
  enum class Type : std::uint8_t { integer, real, text, name, function, symbol, end };

  Type type = Type::end;
  // A symbol has one spelling here: "and" for &&, "^" for **. `sizeof(T)`, `length(x)` and `shape(x, 0)` are
  // one name each.
  std::string text;
  std::int64_t integer = 0;
  double real = 0;
  bool in_bytes = false;  // A number that ends in B.
};

// The X of a name such as "sizeof(X)", if the name is that of this function.
std::optional<std::string_view> argument_of(std::string_view function, std::string_view name);

// The last token is the end. Throws a Mistake at `where`.
std::vector<Token> tokenise(std::string_view source, const Location& where);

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
