// The agent's end of its connection to `warpsweep record`.
#pragma once

#include <unistd.h>

#include <atomic>
#include <mutex>
#include <stdexcept>

#include "model/agent_messages.hpp"
#include "system/sockets.hpp"

namespace warpsweep::agent {

// It lasts as long as the process, whose threads may call CUDA while that ends. Its methods throw
// std::runtime_error once the recorder has gone.
class Recorder {
 public:
  explicit Recorder(const char* name);

  AgentTask task() const { return task_; }
  char* window() const { return static_cast<char*>(window_); }

  void report(const AgentReport& report);
  template <class Message>
  Message receive() {
    const std::optional<std::string> bytes = receive_message(socket_);
    if (!bytes) throw std::runtime_error("the recorder has gone");
    return from_bytes<Message>(*bytes);
  }

  // All of the agent's work runs through this, so no fault of its own reaches the application. After the
  // first one, and in a forked child, it does nothing.
  void attempt(const auto& work) noexcept {
    if (has_failed_ || getpid() != process_) return;
    try {
      work();
    } catch (const std::exception& error) {
      give_up(error.what());
    }
  }

 private:
  void give_up(const char* cause) noexcept;

  int socket_;
  pid_t process_ = getpid();
  AgentTask task_;
  void* window_ = nullptr;
  std::mutex sending_;
  std::atomic<bool> has_failed_ = false;
};

// Each subscribes to CUPTI for one task. They throw std::runtime_error.
void time_kernels(Recorder& recorder);
void watch_launches(Recorder& recorder);

}  // namespace warpsweep::agent
