// The signals that ask a run to stop.
#pragma once

#include <array>
#include <csignal>

#include "model/error.hpp"

namespace warpsweep {

inline constexpr std::array<int, 5> stop_signals{SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};

struct Stopped {
  int signal;

  int exit_status() const { return 128 + signal; }
};

// From here on, such a signal ends the program at once with status 128 + n, unless a DeferStop exists.
void handle_stop_signals();

// Held by code that has something to clean up. That code calls throw_if_stopped() often.
class DeferStop : Immovable {
 public:
  DeferStop();
  ~DeferStop();
};

int stop_signal_received();  // Zero if none has come.
void throw_if_stopped();

// A signal that comes while it is held back arrives once it no longer is.
void hold_back(int signal, bool held);

}  // namespace warpsweep
