// Overlaps a job's copies with its kernels. One stream uploads the chunks, the worker's stream launches them,
// and a third downloads them. Events make a chunk's launch wait for its upload, and its download for its
// launch. Buffers that do not divide are uploaded before the first chunk, and downloaded after the last.
//
// The hazard is a job that only seems to divide. It may read ahead into a chunk that an earlier launch left
// on the device, or that happens to arrive in time. So a checked run starts with poison in the place of the
// inputs, and one such run takes the stages one at a time, which is the least favourable order.
#pragma once

#include "worker/problem/trial.hpp"
#include "worker/timing/transfers.hpp"

namespace warpsweep {

// Its methods throw PointEnded.
class Pipeline {
 public:
  // The trial has been launched and verified. `used` has each buffer's used part, and `is_ordered` says that
  // its work runs in order with the worker's stream.
  Pipeline(Trial& trial, const std::vector<Region>& used, bool is_ordered);

  void check();                 // Judges the outputs that arrive on the host.
  Timing time(Timers& timers);  // From the start of the first upload to the end of the last download.

 private:
  using Copies = std::vector<Copy>;

  void restore();
  void queue(cudaStream_t up, cudaStream_t down);
  void check_on(cudaStream_t up, cudaStream_t down, std::string_view circumstances);

  Trial* trial_;
  Copies all_uploads_, all_downloads_;       // Of whole buffers.
  std::vector<Copies> uploads_, downloads_;  // Of each chunk.
  Stream up_ = make_stream(cudaStreamNonBlocking), down_ = make_stream(cudaStreamNonBlocking);
  Event event_ = make_event(cudaEventDisableTiming);
};

}  // namespace warpsweep
