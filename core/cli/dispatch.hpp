#pragma once

#include <span>
#include <string>

#include "model/error.hpp"
#include "model/text.hpp"

namespace warpsweep {

struct Subcommand {
  std::string name;
  const char* job;  // Null for one that the help leaves out.
  ExitStatus (*run)(const Strings& words);
};

// Runs the subcommand that the first word names, or shows the program's help or version.
ExitStatus dispatch(std::string_view program, std::string_view job, std::span<const Subcommand> subcommands,
                    const Strings& words);

}  // namespace warpsweep
