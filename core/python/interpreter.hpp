// How the program starts its own Python package, which is in scripts/python.
#pragma once

#include "system/process.hpp"

namespace warpsweep {

// The package's exit status if the interpreter is too old, or lacks what a report needs.
constexpr int unsuitable_python = 4;

// That of WARPSWEEP_PYTHON, or else python3. The command that pip installs sets the variable to its own.
std::string chosen_python();
fs::path python_package();  // The folder that an interpreter is given to run.

}  // namespace warpsweep
