// The file that a compiler is given. It sets the macros, includes the user's source as it is, and names the
// kernels that are wanted. A macro's value thus never passes through a command line.
#pragma once

#include "compile/compile_task.hpp"
#include "declared/module.hpp"

namespace warpsweep {

// A compiler's errors in the names of kernels and variables seem to come from this file. The line is the
// place of the name among the task's kernels and then its variables.
inline constexpr std::string_view names_file = "warpsweep_names";
// With nvcc, this array in the cubin holds the addresses of the wanted_names().
inline constexpr std::string_view address_table = "warpsweep_addresses";

std::string main_source(const CompileTask& task);

// The expressions whose mangled names are needed. For each kernel, and then for each variable, there are two:
// its address, and that of a variable whose name spells out its type.
Strings wanted_names(const CompileTask& task);

// The mangled names of what the address table points to, in its order.
Strings symbols_in_address_table(std::string_view cubin);

// `symbols` are the mangled forms of the task's wanted_names().
Module make_module(const CompileTask& task, std::string cubin, const Strings& symbols);

}  // namespace warpsweep
