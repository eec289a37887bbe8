// The file that a compiler is given. It sets the macros, includes the user's source, and asks about the
// kernels that are wanted. A macro's value thus never passes through a shell.
#pragma once

#include "compile/edits.hpp"
#include "compile/signatures.hpp"

namespace warpsweep {

std::string main_source(const CompileTask& task, const EditedSources& sources);
// The options for the preprocessor, which set the macros that must come before the compiler's own headers.
Strings early_macros(const CompileTask& task);

}  // namespace warpsweep
