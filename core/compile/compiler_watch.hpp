#pragma once

#include <condition_variable>
#include <mutex>
#include <set>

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

}  // namespace warpsweep
