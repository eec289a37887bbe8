// Matches the arguments of a declared launch to the parameters that its kernel really has.
#pragma once

#include "declared/module.hpp"

namespace warpsweep {

// A buffer, a number, or neither for a null pointer.
struct Argument {
  std::string buffer;
  Formula number;
  const DataType* type = nullptr;  // What the number is converted to.
  bool is_const = false;           // The kernel takes the buffer as a pointer to const.
};

// `argument` is the index of the wrong argument. It is empty if the number of arguments is wrong. The message
// shows the signature.
struct ArgumentError {
  std::optional<std::size_t> argument;
  std::string message;
};

// Throws ArgumentError.
std::vector<Argument> match_arguments(const DeclaredLaunch& launch, const Module::Kernel& kernel,
                                      const Scope& scope);

// Throws ArgumentError unless the buffer has the element type of the variable that it is copied to.
void match_symbol(const DeclaredBuffer& buffer, const Module& module, const Scope& scope);

// Whether a parameter of this type can hold the value. A real type can hold any, rounded.
bool fits(const DataType& type, const Value& value);

}  // namespace warpsweep
