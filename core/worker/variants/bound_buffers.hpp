#pragma once

#include "declared/scope.hpp"
#include "worker/variants/launcher.hpp"

namespace warpsweep {

// The buffers that a declared variant can name: those of its Call, and scratch buffers, which it allocates as
// they are first asked for. Its methods throw PointEnded and InputError.
class BoundBuffers {
 public:
  // `twin` is that of the preparation's twin.
  BoundBuffers(const Preparation& preparation, const BoundBuffers* twin);

  Scope& scope() { return scope_; }  // It has the lengths of the Call's buffers.
  Region allocate(std::size_t bytes) const;
  Region operator[](const std::string& name);
  std::map<std::string, Region> unfilled_scratch() const;

  // A scratch buffer's `fill` is a part of the launch if the launch changes the buffer, since an application
  // would have to repeat it too. That shows after the first launch, and review() returns a note of it.
  void queue_fills(bool timed) const;
  std::string review();

 private:
  struct Fill {
    std::string name;
    Region buffer;
    Region values;  // Empty if all of its bytes are `byte`.
    std::byte byte{};
    bool is_timed = false;
  };

  void note_length(const std::string& name, std::uint64_t length);
  Region new_scratch(const DeclaredBuffer& declared);
  Region linked_copy(const DeclaredBuffer& declared);

  Call* call_;
  Scope scope_;
  Place place_;
  Strings timed_in_twin_;
  std::map<std::string, Region> scratch_, linked_;
  std::vector<Fill> fills_;
};

}  // namespace warpsweep
