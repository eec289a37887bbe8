// Learns what a launch does by capturing it into a graph, which needs no help from the plugin, and makes
// graphs of many launches.
#pragma once

#include <set>

#include "worker/gpu/gpu.hpp"

namespace warpsweep {

struct LaunchFacts {
  Dimensions grid, block;
  std::uint64_t registers = 0;
  std::uint64_t shared_bytes = 0;
  double occupancy = 0;  // The share of a multiprocessor's threads that can be resident.
  double waves = 0;      // The grid's blocks, over the number that the whole GPU can keep resident.
};

struct Capture {
  bool contained = false;     // The launch could be captured.
  bool has_work = false;      // And it queued something on the stream.
  bool unjoined = false;      // It forked to another stream and never came back.
  bool has_branches = false;  // Some of its work may run at the same time.
  std::size_t nodes = 0;
  std::optional<LaunchFacts> largest_kernel;
  std::uint64_t local_bytes = 0;  // The most that a thread of any of its kernels has, for spills and stack.
  std::set<CUfunction> functions;
};

// Work that `launch` queues on the GPU's stream is recorded and not run. Work elsewhere runs as usual.
Capture capture(const Gpu& gpu, const std::function<void()>& launch);
// Captures it in the same way, and gives the arguments of its kernels and the values of its memsets, as
// bytes. There are none if the launch has other work too, such as a copy, or if the driver cannot tell.
std::optional<std::string> captured_arguments(const std::function<void()>& launch);
// Captures `launches` in the same way, and makes the graph ready to launch. It is null if CUDA refuses.
GraphExec make_graph(const std::function<void()>& launches);

}  // namespace warpsweep
