// A sweep file in, its points out.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sweep/plugins.hpp"

namespace warpsweep {

struct PlanOptions {
  Strings sets;                 // "AXIS=V1,V2"
  bool cpu_only = false;        // CPU variants stand in for the GPU's.
  bool gpu_is_missing = false;  // That is why, so it is the machine's fault if nothing is left.
  bool awkward = false;         // Plan what `check` runs; see awkward.hpp.
  std::optional<Shard> shard;   // Its index and count.
};

struct Planned {
  struct Removal {
    std::string reason;
    std::uint64_t count;
  };

  Plan plan;
  std::optional<Shard> shard;      // Where `plan` lies in the whole, if it is one.
  std::uint64_t combinations = 0;  // That were tried; a sample tries only some.
  std::vector<Removal> removals;
  Strings warnings;
};

// `file` names the text in messages, and paths start from its folder. Throws a LocatedError with all
// mistakes.
Planned plan_sweep(const std::filesystem::path& file, std::string_view text, const PlanOptions& options,
                   Plugins& plugins);

}  // namespace warpsweep
