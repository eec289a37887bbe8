// Makes a sweep file of a recording.
#pragma once

#include "record/recording.hpp"

namespace warpsweep {

inline constexpr const char* recorded_sweep = "sweep.yaml";

struct SweepForm {
  std::string origin;  // For its first line, such as "launch 1 in ./app".
  // A buffer that has changed throughout is an output. Otherwise each that has changed is in-out.
  bool has_outputs = false;
  std::string source, commands;   // Their paths as the file is to have them, or empty.
  std::optional<double> timeout;  // In seconds, if it is not to be the default.
};

struct WrittenSweep {
  Strings files;    // Those of the recording's folder that it needs, with itself as the last.
  Strings doubts;   // Why its launch may not give the application's results.
  Strings remarks;  // Where it checks less than the user would expect.
};

// Writes it into the recording's folder, with the lists of pointers that it names. Throws MachineError.
WrittenSweep write_sweep(const RecordedLaunch& recording, const SweepForm& form);

}  // namespace warpsweep
