// The workspace holds the buffers that variants work in. Allocating, pinning and uploading a gigabyte takes
// far longer than timing a kernel on it, so the points of one problem share a workspace, and a buffer moves
// only when a point's memory mode needs it elsewhere. Each buffer lies between guards. Where there is room,
// copies of the inputs and of the reference stay on the device, so that a check needs no download. A variant
// that went wrong may have written anywhere, so its workspace is thrown away.
#pragma once

#include "worker/problem/problem.hpp"

namespace warpsweep {

class Workspace {
 public:
  explicit Workspace(Problem& problem)
      : own_(&problem), problem_(&problem), slots_(problem.buffers().size()) {}

  // Allocates what the point needs, and loads the inputs.
  void arrange(const MeasureRequest& request, bool on_gpu);

  // Whether another problem has buffers of the same roles and lengths.
  bool suits(const Problem& other) const;
  // Loads the inputs of such a problem, and judges by its outputs, until the own problem is visited again.
  // That must be done before the next arrange().
  void visit(Problem& problem);

  Problem& problem() const { return *problem_; }
  std::size_t size() const { return slots_.size(); }
  std::size_t guard_bytes() const { return guard_bytes_; }
  double alloc_us() const;
  bool is_on_device() const;  // All of its working buffers are.

  // What the variant reads and writes.
  const GuardedBuffer& working(std::size_t buffer) const;
  // The host's ends of a buffer's timed copies. Empty if the point makes no such copy.
  Region upload_source(std::size_t buffer) const;
  Region download_target(std::size_t buffer) const;
  // The input and the right output to compare with: beside the working buffer, if they fit there.
  Region original(std::size_t buffer) const;
  Region expected(std::size_t buffer) const;
  Allowance allowance(std::size_t buffer) const;

  void poison_outputs(std::byte poison) const;
  void restore_in_place_buffers() const;

 private:
  struct Layout {
    Place working = Place::pageable;
    std::optional<Place> host;  // Where the host's end of the timed copies is.

    bool operator==(const Layout&) const = default;
  };
  struct Slot {
    std::optional<Layout> layout;  // Set once the input is loaded.
    std::array<std::optional<GuardedBuffer>, 3> arrays;
    Allocation original, expected, margins;  // Copies on the device, for checking.

    std::optional<GuardedBuffer>& in(Place place) { return arrays.at(static_cast<std::size_t>(place)); }
    const std::optional<GuardedBuffer>& in(Place place) const {
      return arrays.at(static_cast<std::size_t>(place));
    }
  };

  Layout layout_for(std::size_t buffer, const MeasureRequest& request, bool on_gpu) const;
  bool needs(std::size_t buffer, const Layout& layout, Place place) const;
  void load(std::size_t buffer, const Layout& layout);
  bool has_room_for_copy(std::size_t bytes) const;
  void keep_reference_on_device(std::size_t buffer);

  Problem* own_;
  Problem* problem_;
  std::vector<Slot> slots_;
  std::size_t guard_bytes_ = 0;
};

}  // namespace warpsweep
