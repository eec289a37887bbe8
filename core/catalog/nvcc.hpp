#pragma once

#include <optional>
#include <string>

#include "catalog/flags.hpp"
#include "system/process.hpp"

namespace warpsweep {

struct Toolchain {
  fs::path nvcc;
  std::string identity;                   // What tells it from another: versions, and nvcc's variables.
  std::vector<fs::path> library_folders;  // Where cuBLAS and the like are.
};

// Takes CUDACXX, or else looks at PATH, CUDA_HOME and /usr/local/cuda. Throws MachineError.
Toolchain find_toolchain();

// One run of nvcc, in a folder of its own. It meets the user's folders only through links with plain names,
// and the user's macros only in a generated source file.
class Compilation {
 public:
  Compilation(const Toolchain& toolchain, const fs::path& file, const Flags& flags, const Defines& defines,
              int architecture);

  // Whether it has ended, by itself or by being killed after `timeout` seconds.
  bool has_ended(double timeout);
  // Once it has: what went wrong, from the first error on; or nothing, and library() is there.
  std::optional<std::string> errors() const;
  bool was_interrupted() const { return !killed_after_ && ending_->signal != 0; }
  fs::path library() const { return folder_.path() / "plugin.so"; }

 private:
  std::string link(const fs::path& folder);

  TemporaryFolder folder_;
  std::vector<fs::path> linked_;
  Strings macros_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::optional<Process> process_;
  std::optional<ProcessExit> ending_;
  std::optional<double> killed_after_;
};

}  // namespace warpsweep
