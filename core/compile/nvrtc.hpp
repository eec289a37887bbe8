#pragma once

#include "compile/compile_task.hpp"
#include "compile/compiler_watch.hpp"

namespace warpsweep {

// The supervisor's end of a warpsweep-nvrtc process. The process starts when it is first needed and serves
// many builds, since loading NVRTC takes longer than a small build does.
class NvrtcProcess {
 public:
  CompileResult compile(const CompileTask& task, CompilerWatch& watch);

 private:
  void start(const Toolchain& toolchain);

  FileDescriptor socket_;
  std::optional<Process> process_;
  fs::path standard_headers_;
  int builds_ = 0;
};

}  // namespace warpsweep
