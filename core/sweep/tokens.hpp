// The words of rules and of numbers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sweep/mistakes.hpp"

namespace warpsweep {

struct Token {
  enum class Type : std::uint8_t { integer, real, text, name, symbol, end };

  Type type = Type::end;
  std::string text;  // A symbol has one spelling here: "and" for &&, "^" for **.
  std::int64_t integer = 0;
  double real = 0;
  bool in_bytes = false;  // A number that ends in B.
};

// The last token is the end. Throws a Mistake at `where`.
std::vector<Token> tokenise(std::string_view source, const Location& where);

}  // namespace warpsweep
