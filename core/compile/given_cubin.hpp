// What a cubin says of itself, where there is no source to ask a compiler about.
#pragma once

#include "compile/symbol_name.hpp"
#include "declared/module.hpp"

namespace warpsweep {

struct GivenCubin {
  struct Kernel : SymbolName {
    // Only numbers and pointers have their types, and only if the symbol is mangled.
    std::vector<Module::Part> parts;
    bool reads_textures = false;  // Or uses a surface. Functions that are not inlined do not count.
  };

  // A __device__ or __constant__ variable.
  struct Variable : SymbolName {
    std::uint64_t bytes = 0;
    std::string_view start;  // Its first value, in the image. It is empty if that is all zeros.
    bool is_linked = false;  // The loader puts an address into that value.
  };

  std::vector<Kernel> kernels;
  std::vector<Variable> variables;

  // `name` is for messages. Throws InputError if the image is no cubin, or a damaged one.
  GivenCubin(std::string_view image, const std::string& name);
};

}  // namespace warpsweep
