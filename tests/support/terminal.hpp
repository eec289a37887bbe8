// Runs programs in a pseudo-terminal.
#pragma once

#include "support/sandbox.hpp"

namespace warpsweep::test {

class Terminal {
 public:
  // Starts a program in the sandbox. The terminal has colour, unless the sandbox's environment says
  // otherwise.
  Terminal(const Sandbox& box, Strings words, std::uint16_t columns);

  void type(std::string_view keys) const;
  // What appears from now until `end` has. An empty one waits for the program to end.
  std::string read_until(std::string_view end = "") const;

 private:
  FileDescriptor window_;
  std::unique_ptr<Process> process_;
};

// All that warpsweep writes to a terminal, with its escape sequences and without them.
std::string raw_on_terminal(const Sandbox& box, Strings words, std::uint16_t columns = 80);
std::string on_terminal(const Sandbox& box, const Strings& words, std::uint16_t columns = 80);

}  // namespace warpsweep::test
