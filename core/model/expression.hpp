// An expression of a rule or a declaration, as a program for a small stack machine. It is plain data: its
// names are bound already, so a plan or a request to the worker can hold it.
#pragma once

#include "model/arithmetic.hpp"
#include "model/descriptor.hpp"

namespace warpsweep {

// The value of a cell, as every expression sees it. Whatever reads as an integer is one, and a define may
// also be a real, true or false.
Value value_in(Kind kind, std::string_view cell);

struct Expression {
  // What it reads at a point. The name is that of a column or of a buffer.
  struct Operand {
    enum class Source : std::uint8_t { cell, length, extent, multiprocessors };

    std::string name;
    Kind kind = Kind::integer;
    Source source = Source::cell;
    std::size_t dimension = 0;  // Of an extent.

    bool operator==(const Operand&) const = default;
  };

  // A constant or a name.
  struct Term {
    enum class Form : std::uint8_t { constant, operand, size_of_type, threads, block };

    Form form = Form::constant;
    std::variant<std::int64_t, double, std::string> constant;
    std::array<std::size_t, 3> operands{};  // The last two forms have one for each extent of the block.

    // A block of one dimension is a number, and any other is text such as "32x8", which `block_text` then
    // keeps.
    Value value(const std::function<Value(std::size_t)>& read, std::string& block_text) const;
  };

  enum class Action : std::uint8_t {
    push,  // The term `argument`.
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

  // Where a real is wanted, all arithmetic is in reals, so that 1 / n is not zero.
  enum class Wanted : std::uint8_t { any_number, real };

  std::string text;  // As it was typed.
  std::vector<Operand> operands;
  std::vector<Term> terms;
  std::vector<Step> program;

  // `read` gives the value of the operand with this index. The result is no text. Throws ArithmeticError.
  Value evaluate(const std::function<Value(std::size_t)>& read, Wanted wanted = Wanted::any_number) const;
  // What it may evaluate to while each operand stays within its bounds.
  Bounds bounds(const std::function<Bounds(std::size_t)>& read) const;
  const Operand* lone_operand() const;  // Null unless it consists of one name and nothing else.
};

}  // namespace warpsweep
