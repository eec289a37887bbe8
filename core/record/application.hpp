// Runs the user's application with the agent in each of its processes that uses CUDA.
#pragma once

#include <atomic>
#include <mutex>

#include "model/agent_messages.hpp"
#include "system/process.hpp"

namespace warpsweep {

// The recorder's end of the connection to one process. Closing it lets that process run on by itself. The
// methods throw MachineError, for the agent's own failures too.
class AgentLink : Immovable {
 public:
  AgentLink(int socket, AgentTask task);
  ~AgentLink();

  std::optional<AgentReport> next_report() const;  // Empty once the process has ended.
  void answer(Interest interest) const;

  // These are for a launch that is held.
  std::optional<std::uint64_t> address_of(const std::string& variable) const;
  // Passes each part of this memory, after its offset. The parts start at multiples of half_window_bytes.
  void read(std::uint64_t address, std::uint64_t bytes,
            const std::function<void(std::uint64_t, std::string_view)>& take) const;
  void run_launch() const;
  void release(bool ends_process) const { give(Release{ends_process}); }

 private:
  void give(const Order& order) const;
  OrderResult next_result() const;

  int socket_;
  void* window_ = nullptr;
};

class Application : Immovable {
 public:
  explicit Application(Strings words) : words_(std::move(words)) {}

  // Returns once the application has ended, and passes on to it any signal that stops warpsweep. `serve` is
  // called for each process, on a thread of its own. Throws InputError and MachineError.
  ProcessExit run(AgentTask task, const std::function<void(AgentLink&)>& serve);
  void ask_to_end() { must_end_ = true; }  // From any thread.

  // Throws what `serve` has thrown first, or an InputError if no process has started CUDA.
  void require_service(const ProcessExit& ending) const;

 private:
  ProcessExit await(Process& process, const std::function<void()>& admit_processes) const;

  Strings words_;
  std::atomic<bool> must_end_ = false;
  bool has_used_cuda_ = false;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace warpsweep
