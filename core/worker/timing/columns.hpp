// Each of these times one part of a point, and adds its columns and caveats to the outcome. `used` has each
// buffer's used part.
#pragma once

#include "worker/timing/ceilings.hpp"
#include "worker/timing/pipeline.hpp"
#include "worker/timing/steady.hpp"

namespace warpsweep {

// The trial has been launched and verified once. `timers` is null for a CPU variant.
Sampled add_single_time(Outcome& outcome, TrialSubject& subject, Timers* timers);
void add_kernel_time(Outcome& outcome, const Trial& trial, const KernelTime& time, const Timers* timers);
void add_pipeline(Outcome& outcome, Trial& trial, const std::vector<Region>& used, bool is_ordered,
                  Timers& timers);
// `transfers` is null for a CPU variant, which copies nothing.
void add_transfers(Outcome& outcome, const Workspace& workspace, const std::vector<Region>& used,
                   const Settings& settings, const Timing& single, TransferTimer* transfers);

// Turns a kernel time into rates, and those into shares of the ceilings. `used` has the used part of each
// buffer.
void add_rates(Outcome& outcome, const Problem& problem, const std::vector<Region>& used, double kernel_us);

// For a GPU variant. It measures the ceilings that it needs, if they are not known yet.
void add_shares_of_ceilings(Outcome& outcome, const Problem& problem, const std::vector<Region>& used,
                            double kernel_us, Cache cache, CeilingMeter& ceilings, double l2_bytes);

}  // namespace warpsweep
