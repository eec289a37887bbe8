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

// Work for a compiler that keeps a cache of its own. If it fails, the worker only has more to do.
struct Errand {
  std::string key;  // Errands with one key do the same.
  fs::path file;
  std::function<void(CompilerWatch&)> run;
};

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

  void add(const Errand& errand);
  void await(const Errand& errand);  // Throws Stopped.

  void set_paused(bool paused) { watch_.set_paused(paused); }
  bool is_unfinished(const CompileTask& task) const {
    return is_unfinished(key_of(task).filename().string());
  }
  bool is_unfinished(const std::string& key) const;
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
  Ending await_ending(const std::string& key);
  void start_threads();
  void serve();
  void work_on(const Tasks& batch, NvrtcProcess& nvrtc);
  void work_on(const Errand& errand, NvrtcProcess& nvrtc);
  bool is_new(const CompileTask& task);
  void finish(const Tasks& batch, const Endings& endings);
  std::vector<std::optional<CompileResult>> compile(const Tasks& batch, NvrtcProcess& nvrtc);
  Endings build(const Tasks& batch, NvrtcProcess& nvrtc);

  mutable std::mutex mutex_;
  std::condition_variable added_, finished_;
  std::deque<std::variant<Tasks, Errand>> waiting_;  // Each is one run of a compiler.
  std::set<std::string> unfinished_;                 // This and the next have the keys of tasks and errands.
  std::map<std::string, Ending> endings_;
  std::map<std::thread::id, Clock::time_point> started_;
  double mean_seconds_ = 0;
  std::size_t builds_done_ = 0;
  bool is_ending_ = false;
  BuildCache cache_;
  CompilerWatch watch_;
  std::vector<std::thread> threads_;
};

}  // namespace warpsweep
