// Only the compiler knows a kernel's symbol, the types of its parameters, and the places of their members. So
// generated code asks for them. The types and their sizes become the template arguments of a variable, and
// are then read from that variable's mangled name. The offsets are read from the PTX.
#pragma once

#include "compile/compile_task.hpp"

namespace warpsweep {

// A compiler's errors in the names of kernels and variables seem to come from this file. The line is the
// place of the name among the task's names().
inline constexpr std::string_view names_file = "warpsweep_names";

// The code that asks, which follows the user's source.
std::string signature_questions(const CompileTask& task);
// The expressions whose mangled names are the answers. For each kernel, and then for each variable, there are
// two: its address, and that of the variable that spells out its type.
Strings wanted_names(const CompileTask& task);
// nvcc has no way to ask for a mangled name, so its build has a table of those addresses. This returns their
// names, and empties the table, which would otherwise keep every kernel in every cubin.
Strings take_symbols_from(std::string& ptx);

inline bool uses_shared_memory(std::string_view ptx) { return has_text(ptx, ".shared "); }

// Whether a function of the module is not inlined. The compiler fits such a function to all the calls that it
// sees, so a kernel's machine code then depends on which other kernels are compiled with it.
inline bool has_shared_function(std::string_view ptx) {
  return has_text(ptx, "\n.func") || has_text(ptx, "\n.visible .func") || has_text(ptx, "\n.weak .func");
}

// A module without its cubin. `symbols` are the mangled forms of the task's wanted_names().
Module read_signatures(const CompileTask& task, const Strings& symbols, std::string_view ptx);

}  // namespace warpsweep
