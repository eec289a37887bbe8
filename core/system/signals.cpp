#include "system/signals.hpp"

#include <unistd.h>

#include <atomic>

namespace warpsweep {
namespace {

std::atomic<int> deferrals = 0;
std::atomic<int> received = 0;

void on_stop(int signal) {
  if (deferrals == 0) _exit(Stopped{signal}.exit_status());
  received = signal;
}

}  // namespace

void handle_stop_signals() {
  struct sigaction action{};
  action.sa_handler = on_stop;
  action.sa_flags = SA_RESTART;
  for (const int signal : stop_signals) {
    struct sigaction inherited{};
    sigaction(signal, nullptr, &inherited);
    const bool under_nohup = signal == SIGHUP && inherited.sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(signal, &action, nullptr);
  }
  // A file-size limit is then an error from write(), like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  // A parent may have left it ignored, and children could then not be waited for.
  std::signal(SIGCHLD, SIG_DFL);
}

DeferStop::DeferStop() { ++deferrals; }
DeferStop::~DeferStop() { --deferrals; }

int stop_signal_received() { return received; }

void throw_if_stopped() {
  if (received != 0) throw Stopped{received};
}

void hold_back(int signal, bool held) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  pthread_sigmask(held ? SIG_BLOCK : SIG_UNBLOCK, &set, nullptr);
}

}  // namespace warpsweep
