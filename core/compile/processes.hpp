// The compilers as child processes.
#pragma once

#include <condition_variable>
#include <mutex>

#include "compile/compile_task.hpp"
#include "system/process.hpp"

namespace warpsweep {

// Lets several threads each wait for a compiler, while another pauses or cancels all of them at once.
class CompilerWatch {
 public:
  struct Cancelled {};

  // Waits until the process has ended, or `socket` has something to read. Returns false if it has killed the
  // process after `timeout` seconds, in which pauses do not count. Throws Cancelled.
  bool wait(Process& process, double timeout, int socket = -1);

  void set_paused(bool paused);
  void cancel();

 private:
  std::mutex mutex_;
  std::condition_variable resumed_;
  std::set<pid_t> groups_;
  bool paused_ = false, cancelled_ = false;
};

// Runs nvcc in a folder of its own. nvcc hands its arguments to a shell, so the user's paths and macros reach
// it only in files.
CompileResult run_nvcc(const CompileTask& task, CompilerWatch& watch);

// Runs nvcc once for tasks that can share it. If it fails, only those whose own kernels are at fault get a
// result.
std::vector<std::optional<CompileResult>> run_shared_nvcc(const Tasks& tasks, CompilerWatch& watch);

// The supervisor's end of a warpsweep-nvrtc process. The process starts when it is first needed and serves
// many builds, since loading NVRTC takes longer than a small build does.
class NvrtcProcess {
 public:
  CompileResult compile(const CompileTask& task, CompilerWatch& watch);

 private:
  void start(const Toolchain& toolchain);
  CompileResult ask(const CompileTask& task, bool may_prune, CompilerWatch& watch);

  FileDescriptor socket_;
  std::optional<Process> process_;
  fs::path standard_headers_;
  int builds_ = 0;
};

}  // namespace warpsweep
