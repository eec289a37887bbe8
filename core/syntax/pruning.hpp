// A source's host code often instantiates hundreds of kernels, and a compiler optimises each of them. So a
// build is given the source without the bodies of the functions that its own kernels cannot reach.
//
// This goes by names alone, and can be misled, as by a macro that pastes a name together. But the function
// stays declared, so the build then fails. compile/edits.hpp says when the whole source is compiled after
// all.
#pragma once

#include "syntax/cpp.hpp"

namespace warpsweep {

// `files` are a source and its own headers, and `wanted` is code that names the kernels. The first file and
// those that have kernels are changed, and every line keeps its number.
void prune(Strings& files, const Strings& wanted);

struct KernelDefinition {
  std::string_view name, text;
};

// Those that a plain copy of their text would define again.
std::vector<KernelDefinition> kernel_definitions(std::string_view source);
// The words of those kernels that no other device code has. A macro's own default does not count.
NameSet words_only_in_kernels(std::string_view source);

}  // namespace warpsweep
