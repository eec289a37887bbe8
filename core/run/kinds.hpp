// The kinds of variant, as the supervisor knows them. The worker's list is in worker/variants/launcher.hpp.
#pragma once

#include "compile/code.hpp"
#include "sweep/declaration.hpp"

namespace warpsweep {

struct VariantKind {
  std::string name;             // As a Code has it.
  const VariantSyntax* syntax;  // Null if no sweep file declares such a variant.
  OpenCode open;
};

// The first that has a syntax is that of a variant which no other claims.
inline std::vector<VariantKind>& variant_kinds() {
  static std::vector<VariantKind> kinds{
      {library_kind, nullptr, open_library},
      {"kernels", &kernel_syntax(), open_kernels},
      {"binary", &binary_syntax(), open_binary},
      {function_kind, &function_syntax(), open_functions},
  };
  return kinds;
}

inline std::unique_ptr<CodeBuilds> open_code(const PluginSource& source, const Code& code,
                                             Compilers& compilers) {
  return find_named(variant_kinds(), code.kind)->open(source, code, compilers);
}

}  // namespace warpsweep
