// Some toolkits lack nvml.h, so the four functions that are needed are declared where they are called.
#include "worker/probes/nvml.hpp"

namespace warpsweep {

EnergyCounter::EnergyCounter(const std::string& uuid, const std::string& library)
    : nvml_(library,
            "it comes with NVIDIA's driver, and a container gets it with "
            "NVIDIA_DRIVER_CAPABILITIES=compute,utility") {
  check(nvml_.find<int()>("nvmlInit_v2")(), "nvmlInit_v2");
  check(nvml_.find<int(const char*, void**)>("nvmlDeviceGetHandleByUUID")(uuid.c_str(), &device_),
        "nvmlDeviceGetHandleByUUID");
}

double EnergyCounter::millijoules() const {
  unsigned long long count = 0;
  check(nvml_.find<int(void*, unsigned long long*)>("nvmlDeviceGetTotalEnergyConsumption")(device_, &count),
        "nvmlDeviceGetTotalEnergyConsumption");
  return static_cast<double>(count);
}

void EnergyCounter::check(int result, const char* function) const {
  constexpr int success = 0, not_supported = 3, not_found = 6;
  if (result == success) return;
  if (result == not_supported)
    throw ProbeUnavailable(
        "this GPU has no energy counter; use a whole GPU of the Volta generation or later, and not a virtual "
        "one");
  if (result == not_found)
    throw ProbeUnavailable("NVML has no board with this GPU's UUID; use a whole GPU, and not a MIG instance");
  throw ProbeUnavailable(fmt::format("{} failed with \"{}\"; see whether nvidia-smi works here", function,
                                     nvml_.find<const char*(int)>("nvmlErrorString")(result)));
}

}  // namespace warpsweep
