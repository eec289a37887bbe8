#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "measure/workspace.hpp"

namespace warpsweep {

// Times uploads and downloads, once for all points that move the same bytes in the same way.
class TransferTimer {
 public:
  TransferTimer(Gpu& gpu, Heartbeat& heartbeat) : gpu_(&gpu), heartbeat_(&heartbeat) {}

  // Nothing if the point copies nothing in that direction.
  std::optional<Timing> upload(const Workspace& workspace, const Settings& settings);
  std::optional<Timing> download(const Workspace& workspace, const std::vector<Region>& used,
                                 const Settings& settings);

 private:
  struct Copy {
    Region from, to;
  };
  std::optional<Timing> time(std::vector<Copy> copies, const Settings& settings);

  Gpu* gpu_;
  Heartbeat* heartbeat_;
  std::map<std::string, Timing> known_;
};

}  // namespace warpsweep
