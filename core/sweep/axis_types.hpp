// The axes that a plugin has, built-in ones included.
#pragma once

#include "model/point.hpp"
#include "syntax/document.hpp"

namespace warpsweep {

// An axis is described like a parameter, under its name in sweep files: "memory", "width", "define.TILE".
struct AxisType : Parameter {
  std::string column;  // In a results file. "block" has three instead.
};

class AxisTypes {
 public:
  explicit AxisTypes(const Descriptor& plugin);

  const std::vector<AxisType>& all() const { return types_; }
  // The axis that a user's name means. Any define.<NAME> is one.
  std::optional<AxisType> find(std::string_view typed) const;
  AxisType named(std::string_view typed, const Location& where) const;  // Throws a Mistake if there is none.

 private:
  const Descriptor* plugin_;
  std::vector<AxisType> types_;
  Strings names_;
};

// Whether an axis has a value for a variant.
bool affects(const AxisType& axis, const Variant& variant);

}  // namespace warpsweep
