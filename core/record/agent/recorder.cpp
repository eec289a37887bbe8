#include "record/agent/recorder.hpp"

#include <sys/mman.h>
#include <sys/socket.h>

namespace warpsweep::agent {

Recorder::Recorder(const char* name) : socket_(connect_to_own(name)), task_(receive<AgentTask>()) {
  const int shared = receive_descriptor(socket_);
  window_ = mmap(nullptr, window_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, shared, 0);
  close(shared);
  if (window_ == MAP_FAILED) give_up("the application cannot map the recorder's memory");
}

void Recorder::report(const AgentReport& report) {
  const std::scoped_lock lock(sending_);
  if (!send_message(socket_, to_bytes(report))) throw std::runtime_error("the recorder has gone");
}

void Recorder::give_up(const char* cause) noexcept {
  if (has_failed_.exchange(true)) return;
  try {
    report(AgentFailure{cause});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): there is no one left to tell.
  }
  shutdown(socket_, SHUT_RDWR);
}

}  // namespace warpsweep::agent
