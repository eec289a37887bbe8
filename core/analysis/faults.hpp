// Faults of a kernel that its own counters prove. Both the advice on a row and the causes of a difference
// rest on these, so that the two never disagree.
#pragma once

#include "analysis/bottleneck.hpp"

namespace warpsweep {

// The sectors of global memory that coalesced accesses would not have touched.
struct SectorWaste {
  double in_loads = 0, in_stores = 0;
  double share = 0;  // Of all its sectors.
};
SectorWaste sector_waste_of(const Row& row);

// The share of its passes through shared memory that repeat for a bank conflict. It is zero if they are too
// few to matter.
double conflict_share_of(const Row& row);

// The share of the GPU's places for warps that are taken, over the whole launch.
double filling_of(const Row& row);
// The share of its time that a partial last wave costs.
double last_wave_loss_of(const Row& row);

// The share of the warps' time that goes to the row's top stall, or zero if that is not among these reasons.
double waits_of(const Row& row, const Strings& reasons);
inline double global_waits_of(const Row& row) { return waits_of(row, {"long_scoreboard", "lg_throttle"}); }

inline bool has_narrow_loads(const Row& row) { return figure(row, "sectors_per_load") < 6; }
bool has_contended_atomics(const Row& row);  // In global memory.
bool has_accidental_fp64(const Row& row);

// The blocks of a `launch_grid`, or the threads of a `launch_block`.
double product_of(std::string_view extents);

}  // namespace warpsweep
