// Reads the expressions of a declared plugin, and checks the names in them.
#pragma once

#include "model/declaration.hpp"
#include "syntax/document.hpp"

namespace warpsweep {

// A name in a formula, and where it stands.
struct NameUse {
  std::string name;
  Location where;
};

// Its methods throw a Mistake.
class FormulaReader {
 public:
  // With a variant, formulas may also name its tuning parameters, the block and the define axes.
  explicit FormulaReader(const Declaration& declaration, std::string variant = "")
      : declaration_(&declaration), variant_(std::move(variant)) {}

  Formula number(const Node& node);
  Formulas dimensions(const Node& node);  // One to three numbers.
  Formula macro_value(const Node& node);  // A number, a type, or any parameter.
  Formula argument(const Node& node);     // A number, a buffer or null.
  std::string kernel(const Node& node);
  std::string type(const Node& node);

  // The parameters, parts of the block and defines that the formulas so far have named.
  const std::vector<NameUse>& used() const { return used_; }

 private:
  const Parameter* parameter(const std::string& name, const Location& where);
  void check_name(const std::string& name, const Location& where);
  Strings buffer_names() const;

  const Declaration* declaration_;
  std::string variant_;
  std::vector<NameUse> used_;
};

bool names_block(std::string_view name);  // "block.x", "threads" and the like.
// Refuses what is no C++ name, with or without template arguments.
void require_cpp_name(std::string_view text, std::string_view what, const Location& where);

}  // namespace warpsweep
