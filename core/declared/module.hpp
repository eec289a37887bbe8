// What is compiled for a declared variant, and what comes of it.
#pragma once

#include "declared/scope.hpp"

namespace warpsweep {

// The way to an argument or to a member of one, such as "0.range.1". `depth` is the number of steps to take.
std::string path_of(const DeclaredValue& value, std::size_t depth = std::string::npos);

struct KernelSpec {
  std::string name;  // Its template arguments are values by now.
  Strings members;   // The paths of those whose places the compiler is to tell.
};

// Adds the kernels that the list lacks, and the members that it lacks of the others.
void add_kernels(std::vector<KernelSpec>& kernels, const std::vector<KernelSpec>& more);
KernelSpec kernel_spec(const DeclaredLaunch& launch, std::string name);

// One compilation of a declaration's source.
struct ModuleSpec {
  std::vector<KernelSpec> kernels;
  Defines defines;
};

// Returns a spec for each launch. Launches with equal macros have equal specs, and so share one module and
// its __device__ variables.
std::vector<ModuleSpec> module_specs(const DeclaredVariant& variant, Scope& scope);
// The variables that buffers are copied to.
Strings symbols_of(const Declaration& declaration);

struct Module {
  // A parameter, or a member of one.
  struct Part {
    // With each typedef resolved: "float const*", "unsigned long". It is empty if only its size is known.
    std::string type;
    std::size_t bytes = 0, offset = 0;
  };

  struct Kernel {
    std::string name;    // As the spec has it.
    std::string symbol;  // As the cubin has it.
    std::vector<Part> parameters;
    std::map<std::string, Part> members;  // Those of the spec's that exist.
    std::string code;                     // A hash of its machine code, and of the module's data.
    bool may_sync_grid = false;
    bool lacks_members = false;  // It is from a given cubin, which does not describe a struct's members.

    const Part* part(const DeclaredValue& value, std::size_t depth = std::string::npos) const;  // Or null.
  };

  struct Variable {
    std::string name, symbol;
    std::string pointer;  // The type of its address: "float (*) [32]".
  };

  std::string cubin;
  std::vector<Kernel> kernels;
  std::vector<Variable> variables;
  bool uses_shared_memory = false;  // Only NVRTC says.

  std::string encode() const;
  static Module read(const std::filesystem::path& file);  // Throws MachineError.
};

}  // namespace warpsweep
