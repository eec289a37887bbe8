// Most of a run of nvcc goes into parsing headers, so builds share one where they can. Those that differ only
// in their kernels simply name all of these. Those that differ in macros can share it too, if the macros
// stand only inside the kernels. Each kernel is then followed by a copy for each further set of values, in a
// namespace of its own. A copy sees just what the original would see with those values, and so has the same
// machine code.
#pragma once

#include "compile/compile_task.hpp"

namespace warpsweep {

bool can_share_nvcc(const CompileTask& one, const CompileTask& other);

struct SharedTask {
  explicit SharedTask(const Tasks& tasks);

  CompileTask all;
  std::vector<Strings> kernels;  // The names that each task's kernels have in it.
};

// The text of the task's source, with the copies that its kernels name.
std::string with_copies_of_kernels(std::string_view text, const CompileTask& task);

}  // namespace warpsweep
