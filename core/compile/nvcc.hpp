#pragma once

#include "compile/compile_task.hpp"
#include "compile/compiler_watch.hpp"

namespace warpsweep {

// Runs nvcc in a folder of its own. nvcc hands its arguments to a shell, so the user's paths reach it only in
// files that the host compiler reads, and the user's macros only in the generated source.
CompileResult run_nvcc(const CompileTask& task, CompilerWatch& watch);

}  // namespace warpsweep
