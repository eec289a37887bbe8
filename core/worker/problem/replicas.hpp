// The buffers of many launches in a row. For a cold or a clean cache, each launch gets a replica of every
// buffer in device memory, and the variant is prepared once for each replica. The first is the workspace
// itself.
//
// All other buffers are shared. L2 keeps nothing of zero-copy memory from one launch to the next, and a warm
// cache is meant to keep what it can. A shared buffer that a launch changes in place is restored before the
// next, by an interlude. Otherwise a sort would be timed on sorted keys, and a cursor would run out of its
// array. But restores make a time less repeatable. So a warm point that works in place gets replicas of what
// it writes wherever that leaves L2 as it would be.
#pragma once

#include "worker/problem/trial.hpp"

namespace warpsweep {

// Its methods throw PointEnded. All but verify() only queue work on the worker's stream.
class Replicas : Immovable {
 public:
  // It serves fewer launches than are `wanted` if memory is short or the variant is slow to prepare, and
  // skips the point if that leaves only one. With `poisons_between`, the interludes also poison the shared
  // outputs.
  Replicas(Trial& trial, std::size_t wanted, bool poisons_between);
  ~Replicas();

  std::size_t launches() const { return launches_; }

  // These make the buffers ready for so many launches. restore() undoes what the last ones did in place, and
  // refresh() also poisons the outputs and the scratch.
  void restore(std::size_t launches) const;
  void refresh(std::size_t launches) const;
  void prepare_l2() const;
  void interlude(std::size_t index) const;
  void launch(std::size_t index) const { binding(index).launch(); }
  void collect() const;  // Each variant's results, into its replica of the outputs.

  // These two judge the outputs once all the launches have run. The first reports to the GPU's StreamCheck,
  // and returns the number of launches that it covers. `used` has each of the workspace's used parts.
  std::size_t queue_check(const std::vector<Region>& used) const;
  // It takes one replica after another, for at most so long.
  void verify(double seconds, std::string_view circumstances) const;

 private:
  struct Slot {
    Role role;
    Region working;
    Region original;         // Of an in-place buffer, in device memory.
    Repeats originals;       // Where further copies of it lie, for the interludes.
    std::size_t stride = 0;  // From one replica to the next, or zero if the buffer is shared.
    std::size_t offset = 0;  // Of its second replica in the loan.
  };

  void keep_originals(Slot& slot, Region original);
  void lay_out();
  void bind_replicas();
  const Binding& binding(std::size_t launch) const;
  Region replica(const Slot& slot, std::size_t index) const;

  Trial* trial_;
  bool poisons_between_;
  std::size_t launches_;
  std::vector<Slot> slots_;
  std::vector<Allocation> originals_;
  std::optional<Loan> loan_;  // Empty if all buffers are shared.
  std::vector<std::unique_ptr<Binding>> bindings_;
};

}  // namespace warpsweep
