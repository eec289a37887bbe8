// Turns a sweep file into its plan, in four steps. The reader checks every name and value, and makes a
// Sweep of each entry. A Space goes through the combinations of each variant, and applies the rules. The
// Admission has the plugin resolve each problem. The Collector drops repeated points, and orders the rest so
// that the points of one problem run together. Each step notes the user's mistakes and goes on, so that all
// of them are reported at once.
#pragma once

#include "plan/plan.hpp"
#include "sweep/plugins.hpp"

namespace warpsweep {

struct PlanOptions {
  Strings sets;                 // "AXIS=V1,V2"
  bool cpu_only = false;        // CPU variants stand in for the GPU's.
  bool gpu_is_missing = false;  // They do so for want of a GPU, so an empty plan is the machine's fault.
  bool awkward = false;         // Plan what `check` runs; see with_awkward_values().
  std::optional<Shard> shard;   // Only its index and count are read.
  Relocation relocation;
};

struct Planned {
  struct Removal {
    std::string reason;
    std::uint64_t count;
  };

  Plan plan;
  std::optional<Shard> shard;      // Where `plan` lies in the whole, if it is one.
  std::uint64_t combinations = 0;  // How many were tried. A sample tries only some.
  std::uint64_t untried = 0;       // The other combinations of the samples' spaces.
  double valid = 0;                // How many of all are points. For a sample, it is an estimate.
  std::vector<Removal> removals;
  Strings warnings;
  Strings notes;  // Like warnings, but about what is often intended, so only `plan` prints them.
};

// `file` names the text in messages, and paths start from its folder. Throws a LocatedError with all
// mistakes.
Planned plan_sweep(const std::filesystem::path& file, std::string_view text, const PlanOptions& options,
                   Plugins& plugins);

// For `check`: the same sweep on the lengths, blocks and memory modes at which kernels are likeliest to be
// wrong. Axes that --set gave stay as they are. The sweep's own blocks stay too, since its rules may insist
// on them. A search has no times to go by, and becomes a sample.
Sweep with_awkward_values(Sweep sweep, ValuePool& pool);

// Drops the points whose buffers exceed 256 MiB, and returns their number. Such points arise when an awkward
// length is the side of a matrix, or an exponent.
std::size_t drop_large_problems(Plan& plan);

}  // namespace warpsweep
