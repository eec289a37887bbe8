#pragma once

#include "worker/problem/workspace.hpp"
#include "worker/timing/timers.hpp"

namespace warpsweep {

// A copy between the host and the device.
struct Copy {
  Region from, to;
};

// A buffer's timed copies. They are empty if the point makes no such copy. `used` is the buffer's used part.
Copy upload_of(const Workspace& workspace, std::size_t buffer);
Copy download_of(const Workspace& workspace, std::size_t buffer, Region used);
inline bool is_empty(const Copy& copy) { return copy.from.bytes == 0 || copy.to.bytes == 0; }
void queue_copies(std::span<const Copy> copies, cudaStream_t stream);

// Times steps that make these copies.
Timing time_with_copies(Timers& timers, const Settings& settings, const Steps& steps,
                        std::span<const Copy> copies, bool watches_clock = false);

// Times uploads and downloads, once for all points that move the same bytes in the same way.
class TransferTimer {
 public:
  TransferTimer(Timers& timers, Heartbeat& heartbeat) : timers_(&timers), heartbeat_(&heartbeat) {}

  // Nothing if the point copies nothing in that direction.
  std::optional<Timing> upload(const Workspace& workspace, const Settings& settings);
  std::optional<Timing> download(const Workspace& workspace, const std::vector<Region>& used,
                                 const Settings& settings);

 private:
  std::optional<Timing> time(std::vector<Copy> copies, const Settings& settings);

  Timers* timers_;
  Heartbeat* heartbeat_;
  std::map<std::string, Timing> known_;
};

}  // namespace warpsweep
