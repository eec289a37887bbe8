// Saves a launch at which the agent holds the application.
#pragma once

#include "record/application.hpp"
#include "record/recording.hpp"

namespace warpsweep {

struct CaptureRequest {
  fs::path folder;
  std::string symbol;
  std::string_view cubin;
  const SourceFacts* source;
  std::uint64_t max_bytes;
};

// Saves the memory that the launch can reach, lets it run, and saves what it has changed. The application is
// still held afterwards. Throws InputError for what cannot be recorded, and MachineError.
RecordedLaunch capture_launch(const CaptureRequest& request, const HeldLaunch& held, const AgentLink& link);

}  // namespace warpsweep
