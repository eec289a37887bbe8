#pragma once

#include <memory>

#include "model/messages.hpp"
#include "python/fork_server.hpp"

namespace warpsweep {

// Thrown when the worker died, or was killed for taking too long. The next request starts a new one.
struct WorkerLost {
  Phase phase;
  bool timed_out;
  ProcessExit ending;
  std::string message;
};

// The supervisor's end of a worker process, which starts when it is first needed.
class Worker : Immovable {
 public:
  // `forward` gets what plugins print, up to a limit for each request.
  explicit Worker(Notice forward);
  ~Worker();

  // Once that server has forked anything, it forks each worker, and can run Python functions too.
  void fork_from(ForkServer& python) { python_ = &python; }

  // Throws WorkerLost, the Error that the worker refused with, or Stopped. `settings` gives the time limits.
  // `on_host_use` hears the worker's HostUse messages.
  Reply ask(const Request& request, const Settings& settings = {},
            const std::function<void(HostUse)>& on_host_use = {});
  // Kills the process, so that the next request meets a fresh one.
  void replace();

  // Counts the processes that have been started.
  std::size_t generation() const { return generation_; }

  // For requests outside a run, where a lost worker is an error.
  Descriptor describe(const fs::path& library);
  template <class Answer>
  Answer ask_for(const Request& request) {
    return std::get<Answer>(ask_briefly(request));
  }
  // Throws InputError if no GPU has it. The name is left unchecked where CUPTI cannot tell.
  void require_metric(const std::string& name);

 private:
  class Child;

  Reply ask_briefly(const Request& request);

  Notice forward_;
  ForkServer* python_ = nullptr;
  std::unique_ptr<Child> child_;
  std::size_t generation_ = 0;
  bool can_check_metrics_ = true;
};

}  // namespace warpsweep
