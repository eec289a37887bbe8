// What is compiled for a declared variant, and what comes of it.
#pragma once

#include "declared/scope.hpp"

namespace warpsweep {

// One compilation of a declaration's source.
struct ModuleSpec {
  Strings kernels;  // Their template arguments are values by now.
  Defines defines;
};

// Returns a spec for each launch. Launches with equal macros have equal specs, and so share one module and
// its __device__ variables.
std::vector<ModuleSpec> module_specs(const DeclaredVariant& variant, Scope& scope);
// The variables that buffers are copied to.
Strings symbols_of(const Declaration& declaration);

struct Module {
  struct Kernel {
    std::string name;    // As the spec has it.
    std::string symbol;  // As the cubin has it.
    Strings parameters;  // Their types, with each typedef resolved: "float const*", "unsigned long".
    std::string code;    // A hash of its machine code.
  };

  struct Variable {
    std::string name, symbol;
    std::string pointer;  // The type of its address: "float (*) [32]".
  };

  std::string cubin;
  std::vector<Kernel> kernels;
  std::vector<Variable> variables;

  std::string encode() const;
  static Module read(const std::filesystem::path& file);  // Throws MachineError.
};

}  // namespace warpsweep
