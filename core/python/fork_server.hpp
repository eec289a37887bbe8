// The supervisor's end of a Python process that imports the large libraries once, and forks every process
// that needs them. So a worker that has crashed is replaced at once, and each core can have a compiler.
#pragma once

#include <atomic>
#include <mutex>
#include <nlohmann/json_fwd.hpp>

#include "python/interpreter.hpp"

namespace warpsweep {

// Threads may share it. It starts when it is first needed. Its methods throw MachineError and Stopped.
class ForkServer : Immovable {
 public:
  // Tells the server to import these libraries, and those that the module names. It does not wait for that.
  void preload(const fs::path& module, const Strings& libraries);
  bool has_forked() const { return has_forked_; }

  // The new process is this one's own child. `request` has its "role", as the package's server.py lists them,
  // and `descriptors` is as in a Command.
  std::unique_ptr<Process> fork(nlohmann::json request, const std::map<int, int>& descriptors);
  // What the functions of a module have opened in their calls so far, in any worker.
  std::set<fs::path> opened_by(const fs::path& module);

 private:
  void start_if_gone();

  std::mutex mutex_;
  std::atomic<bool> has_forked_ = false;
  FileDescriptor socket_, output_;
  FileDescriptor opened_;  // A log that outlasts the server. The package's opened.py writes it.
  std::optional<Process> process_;
};

// A forked process that answers in JSON. What it prints is dropped.
struct PythonHelper {
  PythonHelper(ForkServer& server, const nlohmann::json& request);

  FileDescriptor socket;
  std::unique_ptr<Process> process;
};

bool send_json(const FileDescriptor& socket, const nlohmann::json& message);
// Nothing if the process has gone, or has not answered in time. Throws Stopped.
std::optional<nlohmann::json> await_json(const FileDescriptor& socket, Process& process, double timeout);

}  // namespace warpsweep
