// Finds out which stream a variant works on. Work that escapes the timed stream would be neither timed nor
// ready when it is checked.
#pragma once

#include "worker/gpu/capture.hpp"
#include "worker/problem/trial.hpp"

namespace warpsweep {

// Where a launch puts its work.
struct Placement {
  Capture capture;
  // The streams on which a gate holds back all of the work. The worker's own comes first, if it is one of
  // them.
  std::vector<cudaStream_t> streams;

  // Whether the work runs in order with what is queued on the worker's stream.
  bool is_ordered() const { return !streams.empty() && streams.front() != cudaStreamPerThread; }
};

// The end of a point whose launch leaves work on a stream that nothing waits for.
PointEnded unjoined_work();

// A launch that works on a stream of its own, and does not join it, is wrong. Throws PointEnded.
Placement find_placement(Trial& trial, const Gate& gate);

}  // namespace warpsweep
