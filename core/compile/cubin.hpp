#pragma once

#include "compile/compile_task.hpp"
#include "declared/module.hpp"

namespace warpsweep {

// The mangled names of what the address table of main_source.hpp points to, in its order.
Strings symbols_in_address_table(std::string_view cubin);

// `symbols` are the mangled forms of the task's wanted_names().
Module make_module(const CompileTask& task, std::string cubin, const Strings& symbols);

}  // namespace warpsweep
