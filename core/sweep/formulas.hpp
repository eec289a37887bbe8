// Reads the expressions of a declared plugin, and checks the names in them.
#pragma once

#include "model/declaration.hpp"
#include "sweep/axis_types.hpp"

namespace warpsweep {

// An axis that a declaration names, and where it does so.
struct NameUse {
  std::string name;
  Location where;
};

// Its methods throw a Mistake.
class FormulaReader {
 public:
  // With a variant, expressions may also name its tuning parameters, the block and the define axes.
  explicit FormulaReader(const Declaration& declaration, std::string variant = "")
      : declaration_(&declaration), axes_(declaration.plugin), variant_(std::move(variant)) {}

  Expression number(const Node& node);
  Expressions numbers(const Node& node);
  Expressions dimensions(const Node& node);            // One to three numbers.
  Snippet macro_value(const Node& node);               // A number, a type, or any parameter.
  std::optional<PointerTo> pointer(const Node& node);  // `x` or `x + 8`. It is empty for any other text.
  Snippet kernel(const Node& node);
  std::string type(const Node& node);

  // The parameters, parts of the block and defines that have been named so far.
  const std::vector<NameUse>& used() const { return used_; }

 private:
  const Parameter* parameter(std::string_view name) const;
  void admit(const std::string& typed, const AxisType* axis, const Location& where);
  void note_use(const Parameter& parameter, const Location& where);
  Strings buffer_names() const;

  const Declaration* declaration_;
  AxisTypes axes_;
  std::string variant_;
  std::vector<NameUse> used_;
};

bool names_block(std::string_view name);  // "block.x", "threads" and the like.

}  // namespace warpsweep
