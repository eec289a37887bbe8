// The library that the driver loads into an application whose CUDA_INJECTION64_PATH names it. It only watches
// and copies. Each decision is the recorder's, in its own process, where a fault cannot harm the application.
#include <cstdlib>

#include "record/agent/recorder.hpp"

// The application goes on whatever happens here, so this always reports success.
extern "C" int InitializeInjection() {
  using namespace warpsweep;
  static std::atomic<bool> has_started = false;
  const char* name = std::getenv(recorder_variable);
  if (name == nullptr || has_started.exchange(true)) return 1;
  try {
    static agent::Recorder& recorder = *new agent::Recorder(name);
    recorder.attempt([] {
      recorder.task() == AgentTask::time_kernels ? agent::time_kernels(recorder)
                                                 : agent::watch_launches(recorder);
    });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): this process has outlived the recorder.
  }
  return 1;
}
