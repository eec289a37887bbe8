// What `warpsweep record` and its agent in the application say to each other.
//
// The recorder starts with an AgentTask, and the descriptor of a window of shared memory. The agent then
// sends reports. The recorder answers a LaunchAhead with its Interest. For a launch that it holds, it gets a
// HeldLaunch, and then gives orders until a Release. Each other order gets an OrderResult.
#pragma once

#include <cstdint>

#include "model/bytes.hpp"

namespace warpsweep {

inline constexpr const char* recorder_variable = "WARPSWEEP_RECORDER";  // It has the name of the socket.
// The window has two halves, so that the agent fills one while the recorder works on the other.
inline constexpr std::size_t half_window_bytes = std::size_t{4} << 20, window_bytes = 2 * half_window_bytes;

enum class AgentTask : std::uint8_t { time_kernels, watch_launches };

struct AgentFailure {
  std::string cause;
};

struct KernelTotal {
  std::uint64_t launches = 0, nanoseconds = 0;
};

// It covers the launches since the last such report.
struct KernelTimes {
  std::map<std::string, KernelTotal> by_symbol;
  std::uint64_t lost = 0;  // Launches of which CUPTI has no time.
};

struct LoadedCubin {
  std::uint32_t id = 0;
  std::string image;
};

struct LaunchAhead {
  std::string symbol;
  bool is_captured = false;  // A stream is being captured into a graph, so the launch cannot be held.
};

// One allocation of the driver's. A pool may keep many arrays in it.
struct MemoryBlock {
  enum class Kind : std::uint8_t { plain, mapped, managed };  // `mapped` is from cuMemMap.

  std::uint64_t address = 0, bytes = 0;
  Kind kind = Kind::plain;

  std::uint64_t end() const { return address + bytes; }
};

struct LaunchShape {
  using Extents = std::array<std::uint32_t, 3>;

  Extents grid{}, block{};
  std::optional<Extents> cluster;
  std::uint32_t shared_bytes = 0;
  bool is_cooperative = false, is_dependent = false;
};

// All earlier work has ended, and no other thread can launch, copy, allocate or free.
struct HeldLaunch {
  LaunchShape shape;
  std::vector<std::string> arguments;  // Their bytes.
  std::optional<std::uint32_t> cubin;  // It is known if the application has loaded the module itself.
  std::vector<MemoryBlock> memory;     // In the order of their addresses.
  bool has_textures = false;           // The application has made a texture or a surface.
};

// The answer to an order.
struct OrderResult {
  std::string error;
  std::uint64_t address = 0;  // Of a variable.
};

using AgentReport =
    std::variant<AgentFailure, KernelTimes, LoadedCubin, LaunchAhead, HeldLaunch, OrderResult>;

enum class Interest : std::uint8_t { none, later, hold };  // After `none`, that kernel is not reported again.

struct FindVariable {
  std::string symbol;
};

struct FillWindow {
  std::uint64_t address = 0, bytes = 0;
  std::size_t half = 0;
};

struct RunLaunch {};  // Its result comes once the kernel has ended.

struct Release {
  bool ends_process = false;
};

using Order = std::variant<FindVariable, FillWindow, RunLaunch, Release>;

WARPSWEEP_FIELDS(AgentFailure, cause)
WARPSWEEP_FIELDS(KernelTotal, launches, nanoseconds)
WARPSWEEP_FIELDS(KernelTimes, by_symbol, lost)
WARPSWEEP_FIELDS(LoadedCubin, id, image)
WARPSWEEP_FIELDS(LaunchAhead, symbol, is_captured)
WARPSWEEP_FIELDS(MemoryBlock, address, bytes, kind)
WARPSWEEP_FIELDS(LaunchShape, grid, block, cluster, shared_bytes, is_cooperative, is_dependent)
WARPSWEEP_FIELDS(HeldLaunch, shape, arguments, cubin, memory, has_textures)
WARPSWEEP_FIELDS(FindVariable, symbol)
WARPSWEEP_FIELDS(FillWindow, address, bytes, half)
void serialize(auto& /*archive*/, RunLaunch& /*order*/) {}
WARPSWEEP_FIELDS(Release, ends_process)
WARPSWEEP_FIELDS(OrderResult, error, address)

}  // namespace warpsweep
