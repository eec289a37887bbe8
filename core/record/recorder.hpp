// From an application's command line to a folder with a sweep file.
#pragma once

#include "record/forms.hpp"
#include "system/process.hpp"

namespace warpsweep {

struct RecordRequest {
  Strings command;
  std::string kernel;
  std::size_t launch = 1;
  fs::path output;
  fs::path source, commands;  // Either may be empty.
  bool stops = false;
  std::uint64_t max_bytes = std::uint64_t{16} << 30;
};

struct Recorded {
  fs::path sweep;
  std::uint64_t bytes = 0;  // Of all its files.
  Replayed replayed;
  Strings doubts;                     // Likely causes, if the replay differs.
  Strings remarks;                    // Where its check is weaker than usual.
  std::optional<ProcessExit> ending;  // Empty if the recorder has ended the application.
};

// Throws InputError and MachineError, and then leaves no files. The caller holds a DeferStop.
Recorded record_launch(const RecordRequest& request, const Replayer& replayer, const Notice& notice);

}  // namespace warpsweep
