#include "worker/problem/workspace.hpp"

#include "worker/gpu/quiet_host.hpp"

namespace warpsweep {
namespace {

constexpr std::array places{Place::pageable, Place::pinned, Place::device};

}  // namespace

Workspace::Layout Workspace::layout_for(std::size_t buffer, const MeasureRequest& request,
                                        bool on_gpu) const {
  const Buffer& declared = problem_->buffers()[buffer];
  if (!on_gpu) return {Place::pageable, std::nullopt};
  if (declared.resident || problem_->role(buffer) == Role::absent) return {Place::device, std::nullopt};
  switch (request.point.memory_of(declared.name)) {
    case Memory::zero_copy: return {Place::pinned, std::nullopt};
    case Memory::pinned:
    case Memory::pipelined: return {Place::device, Place::pinned};
    case Memory::global: break;
  }
  return {Place::device, request.settings.transfers ? std::optional(Place::pageable) : std::nullopt};
}

bool Workspace::needs(std::size_t buffer, const Layout& layout, Place place) const {
  // A pageable upload starts from the problem's own input.
  const bool on_host = layout.host == place && (place == Place::pinned || is_written(problem_->role(buffer)));
  return layout.working == place || on_host;
}

void Workspace::arrange(const MeasureRequest& request, bool on_gpu) {
  // Without guards, a memory checker that watches the launch sees the buffers' true ends.
  const bool checked = request.purpose != Purpose::profile;
  guard_bytes_ = checked ? GuardedBuffer::usual_guard_bytes : 0;

  std::vector<Layout> layouts;
  for (std::size_t i = 0; i < size(); ++i) {
    const Layout& layout = layouts.emplace_back(layout_for(i, request, on_gpu));
    Slot& slot = slots_[i];
    if (slot.layout != layout) slot.layout.reset();
    for (const Place place : places) {
      if (!needs(i, layout, place)) slot.in(place).reset();
    }
    if (layout.working != Place::device) slot.original = {}, slot.expected = {}, slot.margins = {};
  }
  for (std::size_t i = 0; i < size(); ++i) {
    if (!slots_[i].layout) load(i, layouts[i]);
  }
  for (std::size_t i = 0; checked && i < size(); ++i) {
    if (layouts[i].working == Place::device) keep_reference_on_device(i);
  }
}

void Workspace::load(std::size_t buffer, const Layout& layout) {
  Slot& slot = slots_[buffer];
  for (const Place place : places) {
    if (needs(buffer, layout, place) && !slot.in(place)) {
      const QuietHost while_the_allocation_is_timed;
      slot.in(place).emplace(place, problem_->bytes(buffer), guard_bytes_, buffer);
    }
  }
  Region source = problem_->input(buffer);
  if (layout.host == Place::pinned) {
    const Region pinned = slot.in(Place::pinned)->region().first(source.bytes);
    copy(source, pinned);
    source = pinned;
  }
  copy(source, slot.in(layout.working)->region());
  slot.layout = layout;
}

// Together, the copies kept for checking take at most half of what the working buffers leave. The rest is for
// scratch.
bool Workspace::has_room_for_copy(std::size_t bytes) const {
  std::size_t held = 0;
  for (const Slot& slot : slots_)
    held += slot.original.region().bytes + slot.expected.region().bytes + slot.margins.region().bytes;
  return bytes < (1 << 20) || held + bytes < (held + free_bytes(Place::device)) / 2;
}

void Workspace::keep_reference_on_device(std::size_t buffer) {
  Slot& slot = slots_[buffer];
  const Role role = problem_->role(buffer);
  const std::size_t bytes = problem_->bytes(buffer);
  if (is_read(role) && !slot.original && has_room_for_copy(bytes)) {
    // A launch may have changed an in-place buffer by now. Any other input has just been loaded or checked.
    slot.original =
        clone(role == Role::input ? working(buffer).region() : problem_->input(buffer), Place::device);
  }
  const Region margins = problem_->allowance(buffer).margins;
  if (problem_->has_expected(buffer) && !slot.expected && has_room_for_copy(bytes + margins.bytes)) {
    if (margins.bytes != 0) slot.margins = clone(margins, Place::device);
    slot.expected = clone(problem_->expected(buffer), Place::device);
  }
}

bool Workspace::suits(const Problem& other) const {
  return std::ranges::all_of(indices(0, size()), [&](std::size_t i) {
    return other.role(i) == own_->role(i) && other.bytes(i) == own_->bytes(i);
  });
}

void Workspace::visit(Problem& problem) {
  problem_ = &problem;
  for (std::size_t i = 0; i < size(); ++i) {
    if (problem.role(i) == Role::input) copy(original(i), working(i).region());
  }
}

bool Workspace::is_on_device() const {
  return std::ranges::all_of(slots_, [](const Slot& slot) { return slot.layout->working == Place::device; });
}

double Workspace::alloc_us() const {
  double total = 0;
  for (std::size_t i = 0; i < size(); ++i) {
    total += working(i).alloc_us();
    if (slots_[i].layout->host == Place::pinned) total += slots_[i].in(Place::pinned)->alloc_us();
  }
  return total;
}

const GuardedBuffer& Workspace::working(std::size_t buffer) const {
  return *slots_[buffer].in(slots_[buffer].layout->working);
}

Region Workspace::upload_source(std::size_t buffer) const {
  const std::optional<Place> host = slots_[buffer].layout->host;
  if (!host || !is_read(problem_->role(buffer))) return {};
  return host == Place::pinned ? slots_[buffer].in(*host)->region() : problem_->input(buffer);
}

Region Workspace::download_target(std::size_t buffer) const {
  const std::optional<Place> host = slots_[buffer].layout->host;
  return host && is_written(problem_->role(buffer)) ? slots_[buffer].in(*host)->region() : Region();
}

Region Workspace::original(std::size_t buffer) const {
  return problem_ == own_ && slots_[buffer].original ? slots_[buffer].original.region()
                                                     : problem_->input(buffer);
}

Region Workspace::expected(std::size_t buffer) const {
  return problem_ == own_ && slots_[buffer].expected ? slots_[buffer].expected.region()
                                                     : problem_->expected(buffer);
}

Allowance Workspace::allowance(std::size_t buffer) const {
  Allowance allowed = problem_->allowance(buffer);
  if (problem_ == own_ && slots_[buffer].expected) allowed.margins = slots_[buffer].margins.region();
  return allowed;
}

void Workspace::poison_outputs(std::byte poison) const {
  for (std::size_t i = 0; i < size(); ++i) {
    if (problem_->role(i) == Role::output) set_bytes(working(i).region(), poison);
  }
}

void Workspace::restore_in_place_buffers() const {
  for (std::size_t i = 0; i < size(); ++i) {
    if (problem_->role(i) == Role::in_out) copy(original(i), working(i).region());
  }
}

}  // namespace warpsweep
