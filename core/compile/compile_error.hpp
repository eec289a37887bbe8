#pragma once

#include "compile/compile_task.hpp"
#include "model/error.hpp"

namespace warpsweep {

// Its message starts with the compiler's first error.
struct CompileError : InputError {
  using InputError::InputError;

  bool has_log = false;        // The compiler refused the code, and did not merely crash or hang.
  bool exceeds_limit = false;  // The code is sound, but needs more than the GPU has.
  std::string bad_name;        // The kernel or the variable that the source turned out not to have.
};

// What went wrong with a build, if anything did. Throws MachineError if the toolkit does not know the GPU.
std::optional<CompileError> error_of(const CompileTask& task, const CompileResult& result);

}  // namespace warpsweep
