// Learns what a launch does by capturing it into a graph, which needs no help from the plugin.
#pragma once

#include <optional>

#include "measure/gpu.hpp"

namespace warpsweep {

struct Capture {
  bool contained = false;  // The launch could be captured.
  bool has_work = false;   // And it queued something on the stream.
  bool unjoined = false;   // It forked to another stream and never came back.
  std::optional<LaunchFacts> largest_kernel;
};

// Work that `launch` queues on the GPU's stream is recorded and not run. Work elsewhere runs as usual.
Capture capture(const Gpu& gpu, const Gpu::Action& launch);

}  // namespace warpsweep
