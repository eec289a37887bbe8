#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace warpsweep {

struct Device {
  std::string name, uuid;
  int architecture = 0;  // 90 for compute capability 9.0.
  int multiprocessors = 0;
  int peak_mhz = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t l2_bytes = 0;
};

struct Devices {
  std::vector<Device> gpus;
  std::string why_none;   // CUDA's words, if there is no GPU.
  bool may_pass = false;  // That fault may pass by itself.
  std::string driver, toolkit;
};

// The GPU that a run uses.
struct Target {
  int index = 0;
  Device gpu;
  std::string driver, toolkit;
};

// Measured rates by name: in GB/s for paths such as "device_read" and "pinned_up", and in GFLOP/s for "fp32"
// and "fp64".
using Ceilings = std::map<std::string, double>;

// Those in GFLOP/s, or else those in GB/s.
inline Ceilings ceilings_of_kind(Ceilings ceilings, bool arithmetic) {
  std::erase_if(ceilings, [&](const auto& each) { return each.first.starts_with("fp") != arithmetic; });
  return ceilings;
}

}  // namespace warpsweep
