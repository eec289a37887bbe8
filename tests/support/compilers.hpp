// Sandboxes in which a script stands in for nvcc, and hands out a library that is built already.
#pragma once

#include "support/sandbox.hpp"

namespace warpsweep::test {

// A build of own.cu runs `line` with N set to its define. The plugin is cpu_faults.
struct FakeCompiler : Sandbox {
  explicit FakeCompiler(const std::string& line);
};

// The plugin own.cu is the fixture `edited`, with the version that its source and its header give. The host's
// preprocessor really reads them, so a build takes milliseconds and still follows the user's edits.
struct EditedPlugin : Sandbox {
  // `before` and `after` are lines of shell, which each build runs round the preprocessor.
  explicit EditedPlugin(const std::string& before = "", const std::string& after = "");

  // Each takes one digit. The rows' answer is the three digits in this order.
  void write_source(int digit) const;
  void write_header(int digit) const;  // Only the compiler can tell that the source includes it.
  void write_input(int digit) const;   // data.bin
};

}  // namespace warpsweep::test
