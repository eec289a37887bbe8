#pragma once

#include "plan/plan.hpp"
#include "run/worker.hpp"

namespace warpsweep {

// What --device means on this machine. The worker lists the GPUs only when an answer depends on them.
class DeviceChoice {
 public:
  DeviceChoice(const std::string& typed, Worker& worker);  // Throws InputError.

  bool gpu_is_missing() { return typed_ == "auto" && devices().gpus.empty(); }
  bool cpu_only() { return typed_ == "cpu" || gpu_is_missing(); }
  std::string why_cpu_only() {
    return typed_ == "cpu" ? "--device cpu" : fmt::format("no GPU ({})", devices().why_none);
  }
  Device gpu();  // Its numbers are zero if there is none.
  // The GPU that a plan runs on, if it needs one. Throws MachineError if that GPU is missing.
  std::optional<Target> target_for(const Plan& plan);

 private:
  const Devices& devices();

  std::string typed_;
  std::size_t index_ = 0;
  Worker* worker_;
  std::optional<Devices> devices_;
};

// How long to wait for a fault of the GPU to pass, after so many failures. It is empty for a fault that does
// not pass by itself, and once the waits add up to a minute.
std::optional<std::chrono::seconds> time_to_recover(bool may_pass, int attempts);
// Waits that long, and returns whether to try again. Throws Stopped.
bool await_recovery(bool may_pass, int attempts);

}  // namespace warpsweep
