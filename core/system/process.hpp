#pragma once

#include <sys/types.h>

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
  // It is the user's own program. It keeps our input and our process group, and so the terminal.
  bool is_in_foreground = false;
};

// How a process ended: by a signal, or with an exit status.
struct ProcessExit {
  int signal = 0;
  int status = 0;

  bool succeeded() const { return signal == 0 && status == 0; }
  std::string text() const;  // "was killed by signal 11 (Segmentation fault)"
};

// A child, which is killed when this goes. So is its whole process group, unless it is in the foreground.
class Process : Immovable {
 public:
  explicit Process(const Command& command);  // Throws MachineError.
  // Takes over a child that was not started here, and that leads its process group.
  explicit Process(pid_t adopted) : id_(adopted), leads_group_(true) {}
  ~Process() { kill(); }

  pid_t id() const { return id_; }
  std::optional<ProcessExit> wait_for(Seconds timeout);
  ProcessExit kill();

 private:
  pid_t id_ = 0;
  bool leads_group_;
  std::optional<ProcessExit> ending_;
};

// Both ends of a new socket, for talking to a child. Throws MachineError.
std::pair<FileDescriptor, FileDescriptor> connected_sockets();

struct Captured {
  ProcessExit ending;
  std::string output, errors;
};

// Runs a command to its end, or kills it after `timeout`.
Captured capture(Command command, Seconds timeout);

}  // namespace warpsweep
