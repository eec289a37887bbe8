#include "compile/processes.hpp"

#include <poll.h>

#include <csignal>

namespace warpsweep {

bool CompilerWatch::wait(Process& process, double timeout, int socket) {
  constexpr int turn_milliseconds = 10;
  std::unique_lock lock(mutex_);
  groups_.insert(process.id());
  if (paused_) kill(-process.id(), SIGSTOP);
  // Time is counted in turns, so that a job which was suspended does not wake to a timeout either.
  bool answered = false;
  for (std::int64_t turns = 0;
       !answered && !cancelled_ && static_cast<double>(turns) * turn_milliseconds / 1e3 <= timeout; ++turns) {
    lock.unlock();
    pollfd watched{socket, POLLIN, 0};
    answered = poll(&watched, 1, turn_milliseconds) > 0;
    lock.lock();
    resumed_.wait(lock, [this] { return !paused_ || cancelled_; });
    // A child that was being forked during a pause may have got the signal to stop, and missed the one to go
    // on.
    kill(-process.id(), SIGCONT);
    answered = answered || process.wait_for(std::chrono::seconds(0));
  }
  groups_.erase(process.id());
  if (cancelled_) throw Cancelled{};
  if (!answered) process.kill();
  return answered;
}

void CompilerWatch::set_paused(bool paused) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(paused_, paused) == paused) return;
  for (const pid_t group : groups_) kill(-group, paused ? SIGSTOP : SIGCONT);
  resumed_.notify_all();
}

void CompilerWatch::cancel() {
  const std::scoped_lock lock(mutex_);
  cancelled_ = true;
  resumed_.notify_all();
}

}  // namespace warpsweep
