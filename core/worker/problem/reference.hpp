#pragma once

#include "worker/problem/problem.hpp"

namespace warpsweep {

// Thrown if a reference has written outside an output. Nothing in the worker's memory can be trusted then.
struct ReferenceOverran : PointEnded {};

// Runs a problem's reference: on the GPU if the plugin can, and otherwise on the host. Its methods throw
// PointEnded.
class Reference : Immovable {
 public:
  // Alters the copy of an input, which has this index.
  using Change = std::function<void(std::size_t, Region)>;

  // `gpu` is null if the run has none.
  Reference(Problem& problem, Gpu* gpu);

  // Where the reference works. It is settled once the problem is solved.
  Place place() const { return gpu_ != nullptr ? Place::device : Place::pageable; }
  // Gives the problem its expected values, at place(), unless the plugin declines.
  void solve();
  // Spares the runs that follow their uploads, if there is room for one more copy of the inputs.
  void keep_inputs_near();
  // Puts guards round the outputs of the runs that follow, whose inputs the plugin never agreed to.
  void watch_bounds() { guard_bytes_ = GuardedBuffer::usual_guard_bytes; }
  // Runs on changed inputs, and leaves the problem alone. Returns false if the plugin declines.
  bool run(const Change& change);
  Region output(std::size_t buffer) const { return buffers_[buffer]->region(); }  // Of the latest run().

 private:
  void load(std::size_t buffer, const Change& change);
  bool run_on_gpu();

  Problem* problem_;
  Gpu* gpu_;  // Null if the reference runs on the host.
  std::size_t guard_bytes_ = 0;
  std::vector<Allocation> near_inputs_;
  std::vector<std::optional<GuardedBuffer>> buffers_;
};

}  // namespace warpsweep
