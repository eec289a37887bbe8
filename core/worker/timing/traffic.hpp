// The bytes that one launch must move.
#pragma once

#include "worker/problem/problem.hpp"

namespace warpsweep {

// In one kind of memory.
struct Traffic {
  double read = 0;
  double written = 0;

  double bytes() const { return read + written; }
};

struct JobTraffic {
  Traffic on_device, on_host;

  double bytes() const { return on_device.bytes() + on_host.bytes(); }
};

// Each buffer's part in `used` counts once each way that its role allows, unless the plugin has said
// otherwise.
JobTraffic traffic_of(const Problem& problem, const std::vector<Region>& used);

}  // namespace warpsweep
