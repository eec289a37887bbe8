#pragma once

#include "model/text.hpp"

namespace warpsweep {

// What the symbol of a kernel or a variable says of it. That of an extern "C" one is only its name.
struct SymbolName {
  std::string symbol;
  std::string name;  // "ns::scale<float, 4>". It has no anonymous namespace, just as a source would not.
  std::string stem;  // "ns::scale"
  Strings template_arguments;
  std::optional<Strings> parameters;  // Their types.

  explicit SymbolName(std::string_view mangled);

  std::string signature() const { return parameters ? name + "(" + join(*parameters) + ")" : name; }
  // Whether `typed` is its symbol, its name or its signature, however that is spaced.
  bool is(std::string_view typed) const;
};

}  // namespace warpsweep
