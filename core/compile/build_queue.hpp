// Compiling often takes longer than measuring, so the two overlap. The run loop adds the builds of the points
// to come, a thread for each core takes them in that order, and the loop waits only for the build that it
// needs next. The compilers run at a low priority, which leaves the worker its core. That is enough for a
// kernel that is timed on the GPU alone. During a series that the host takes part in, the compilers are
// stopped outright.
#pragma once

#include <deque>

#include "compile/build_cache.hpp"
#include "compile/processes.hpp"

namespace warpsweep {

class NvrtcProcess;

class BuildQueue : Immovable {
 public:
  ~BuildQueue();  // Kills the compilers.

  // Returns the files of the builds that were not cached, queued or known to fail. Builds that are added
  // together may share a run of the compiler.
  std::set<fs::path> add(const Tasks& tasks);
  // Returns the build's place in the cache. Throws CompileError, MachineError and Stopped.
  fs::path await(const CompileTask& task);
  // Waits too, and also answers for a build that has failed.
  const FurtherHeaders& further_headers(const CompileTask& task) { return *ending_of(task).headers; }

  void set_paused(bool paused) { watch_.set_paused(paused); }
  bool is_unfinished(const CompileTask& task) const;
  std::size_t unfinished() const;
  double seconds_left() const;  // Zero until a build has shown how long one takes.

 private:
  using Clock = std::chrono::steady_clock;

  struct Ending {
    const FurtherHeaders* headers = nullptr;  // Null if the machine is at fault.
    std::exception_ptr failure;
  };

  using Endings = std::vector<std::optional<Ending>>;  // A task of a batch that has none is tried again.

  Ending ending_of(const CompileTask& task);
  void serve();
  bool is_new(const CompileTask& task);
  void finish(const Tasks& batch, const Endings& endings);
  std::vector<std::optional<CompileResult>> compile(const Tasks& batch, NvrtcProcess& nvrtc);
  Endings build(const Tasks& batch, NvrtcProcess& nvrtc);

  mutable std::mutex mutex_;
  std::condition_variable added_, finished_;
  std::deque<Tasks> waiting_;         // Each batch is one run of a compiler.
  std::set<std::string> unfinished_;  // This and the next two have the tasks' keys.
  std::map<std::string, Clock::time_point> started_;
  std::map<std::string, Ending> endings_;
  double mean_seconds_ = 0;
  std::size_t builds_done_ = 0;
  bool is_ending_ = false;
  BuildCache cache_;
  CompilerWatch watch_;
  std::vector<std::thread> threads_;
};

}  // namespace warpsweep
