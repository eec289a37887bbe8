// What a declared variant launches at one point. All of it is plain data that is worked out without a GPU,
// and the worker only fills in the addresses.
#pragma once

#include "declared/module.hpp"

namespace warpsweep {

struct Argument {
  // A place in the bytes that is to hold the address of a buffer.
  struct Pointer {
    std::size_t offset;
    std::string buffer;
  };

  std::vector<std::byte> bytes;
  std::vector<Pointer> pointers;
};

struct Launch {
  Module::Kernel kernel;
  Dimensions grid, block;
  std::uint64_t shared_bytes = 0;
  std::vector<Argument> arguments;

  // Launches with equal texts run the same machine code in the same way.
  std::string text() const;
};

// `module` is the one that was built for this launch. Throws ArgumentError, InputError, and PointEnded for a
// number that does not fit its parameter.
Launch launch_of(const DeclaredLaunch& declared, const Module& module, Scope& scope);

// `argument` is the index of the wrong argument. It is empty if the number of arguments is wrong. The message
// shows the signature.
struct ArgumentError {
  std::optional<std::size_t> argument;
  std::string message;
};

// Throws ArgumentError unless each argument suits the parameter that the kernel really has there.
void match_arguments(const DeclaredLaunch& launch, const Module::Kernel& kernel, const Scope& scope);
// Throws ArgumentError unless the buffer has the element type of the variable that it is copied to.
void match_symbol(const DeclaredBuffer& buffer, const Module& module, const Scope& scope);

}  // namespace warpsweep
