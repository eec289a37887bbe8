#pragma once

#include <sys/types.h>

#include <map>

#include "model/clock.hpp"
#include "model/text.hpp"
#include "system/files.hpp"

namespace warpsweep {

struct Command {
  Strings words;                   // The program, found on PATH, and its arguments. No shell reads them.
  std::map<int, int> descriptors;  // The child's descriptor, and ours that it copies. Its input is empty.
  fs::path folder;                 // Empty for ours.
  std::map<std::string, std::string> environment;  // On top of ours.
  Strings unset;                                   // Variables of ours that it does not get.
};

// How a process ended: by a signal, or with an exit status.
struct ProcessExit {
  int signal = 0;
  int status = 0;

  bool succeeded() const { return signal == 0 && status == 0; }
  std::string text() const;  // "was killed by signal 11 (Segmentation fault)"
};

// A child in a process group of its own. The whole group is killed when this goes.
class Process : Immovable {
 public:
  explicit Process(const Command& command);  // Throws MachineError.
  ~Process() { kill(); }

  pid_t id() const { return id_; }
  std::optional<ProcessExit> wait_for(Seconds timeout);
  ProcessExit kill();

 private:
  pid_t id_ = 0;
  std::optional<ProcessExit> ending_;
};

struct Captured {
  ProcessExit ending;
  std::string output, errors;
};

// Runs a command to its end, or kills it after `timeout`.
Captured capture(Command command, Seconds timeout);

// Processes talk in whole messages over a stream socket, each after its length.
// This returns false if the other end has gone.
bool send_message(int socket, std::string_view message);
// Waits for a message. Nothing if the other end has gone, or sent something else.
std::optional<std::string> receive_message(int socket);

}  // namespace warpsweep
