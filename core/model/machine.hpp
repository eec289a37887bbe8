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
  std::string why_none;  // CUDA's words, if there is no GPU.
  std::string driver, toolkit;
};

// Measured rates in GB/s, by names such as "device_read" and "pinned_up".
using Ceilings = std::map<std::string, double>;

}  // namespace warpsweep
