// Times a launch as one of many in a CUDA graph. Two events round a single launch add over 2 us to it, and
// that much varies from one process to the next.
//
// A sample runs two graphs behind the gate, each on refreshed buffers. Both start with the same lead-in,
// which brings the caches and the clock into their steady state, and the longer one goes on with the timed
// launches. The difference of their times is therefore free of the events, of the start of a graph, and of
// the lead-in. Both have all of the interludes that restore a shared buffer, so it is free of those too. The
// outputs of the longer graph are checked.
#pragma once

#include "worker/timing/trial_subject.hpp"

namespace warpsweep {

struct GraphLengths {
  std::size_t lead_in, timed;

  std::size_t all() const { return lead_in + timed; }
  bool operator==(const GraphLengths&) const = default;
};

// For a launch that takes so long alone, if a graph may have at most so many launches, but two in any case.
GraphLengths graph_lengths(const MeasureRequest& request, double single_us, std::size_t most);

// The time that goes into `kernel_us`.
struct KernelTime {
  Timing timing;
  TimeKind kind = TimeKind::single;
  std::string why_single;  // Set if another kind was asked for.
};

// Gives the kind of time that the request asks for if it can, and else `single`. The subject has been timed
// and captured. With `needs_poison`, a launch is faster when the last one's outputs are still there.
KernelTime time_as_requested(Trial& trial, const TrialSubject& subject, const std::vector<Region>& used,
                             Timers& timers, const Timing& single, bool needs_poison);

}  // namespace warpsweep
