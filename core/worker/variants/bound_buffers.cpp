#include "worker/variants/bound_buffers.hpp"

#include <warpsweep/detail/elements.hpp>

#include "declared/pointers.hpp"
#include "worker/gpu/compare.hpp"
#include "worker/gpu/fill.hpp"

namespace warpsweep {

BoundBuffers::BoundBuffers(const Preparation& preparation, const BoundBuffers* twin)
    : call_(&preparation.call),
      scope_(preparation.declaration, preparation.point, call_->folder(),
             static_cast<int>(call_->fields().multiprocessors)),
      place_(call_->fields().stream != nullptr ? Place::device : Place::pageable) {
  for (std::size_t i = 0; i < call_->arrays().size(); ++i)
    note_length(preparation.declaration.plugin.buffers[i].name, call_->arrays()[i].length);
  if (twin != nullptr) timed_in_twin_ = names_of(those_of(twin->fills_, &Fill::is_timed));
}

// A buffer of an extended plugin is flat, and so is a chunk that has lost the shape of its whole.
void BoundBuffers::note_length(const std::string& name, std::uint64_t length) {
  const DeclaredBuffer* declared = find_named(scope_.declaration().buffers, name);
  const bool is_flat = declared == nullptr || declared->is_length;
  if (is_flat || scope_.length(name) != length) scope_.set_shape(name, {length});
}

Region BoundBuffers::allocate(std::size_t bytes) const {
  return {static_cast<std::byte*>(call_->allocate(bytes)), bytes, place_};
}

Region BoundBuffers::operator[](const std::string& name) {
  const DeclaredBuffer* declared = find_named(scope_.declaration().buffers, name);
  if (declared != nullptr && !declared->pointers.empty()) return linked_copy(*declared);
  const std::vector<Buffer>& buffers = scope_.declaration().plugin.buffers;
  if (const Buffer* own = find_named(buffers, name)) {
    const warpsweep_array& array = call_->arrays()[static_cast<std::size_t>(own - buffers.data())];
    return {static_cast<std::byte*>(array.data), bytes_of(array, scope_.buffer(name)), place_};
  }
  const auto known = scratch_.find(name);
  return known != scratch_.end() ? known->second : scratch_[name] = new_scratch(*declared);
}

Region BoundBuffers::new_scratch(const DeclaredBuffer& declared) {
  const Region region =
      allocate(bytes_of({.length = scope_.length(declared.name)}, scope_.buffer(declared.name)));
  if (!declared.has_fill()) return region;
  // Each buffer has its own stream of random numbers, and the plugin's buffers have the first ones.
  const Declaration& declaration = scope_.declaration();
  const std::size_t stream =
      declaration.plugin.buffers.size() + static_cast<std::size_t>(&declared - declaration.buffers.data());
  const Allocation values(Place::pageable, region.bytes);
  fill_as_declared(values.region(), declared, scope_, detail::random_key(call_->fields().seed, stream));
  Fill& fill = fills_.emplace_back(Fill{.name = declared.name,
                                        .buffer = region,
                                        .byte = *values.region().data,
                                        .is_timed = contains(timed_in_twin_, declared.name)});
  if (!holds_only(values.region(), fill.byte)) copy(values.region(), fill.values = allocate(region.bytes));
  return region;
}

// The problem's own buffer must stay equal to its file, so the addresses go into a copy. The copy is entered
// in `linked_` first, since a pointer may lead back to it.
Region BoundBuffers::linked_copy(const DeclaredBuffer& declared) {
  if (const auto known = linked_.find(declared.name); known != linked_.end()) return known->second;
  const Region region = linked_[declared.name] = allocate(scope_.bytes(declared.name));
  std::vector<std::byte> linked =
      linked_contents(declared, scope_, [this](const std::string& target) { return (*this)[target].data; });
  copy({linked.data(), region.bytes}, region);
  return region;
}

std::map<std::string, Region> BoundBuffers::unfilled_scratch() const {
  std::map<std::string, Region> unfilled = scratch_;
  for (const Fill& fill : fills_) unfilled.erase(fill.name);
  return unfilled;
}

void BoundBuffers::queue_fills(bool timed) const {
  for (const auto& [name, buffer, values, byte, is_timed] : fills_) {
    if (is_timed == timed) values.bytes == 0 ? set_bytes(buffer, byte) : copy(values, buffer);
  }
}

std::string BoundBuffers::review() {
  for (Fill& fill : fills_)
    fill.is_timed = fill.values.bytes == 0 ? !holds_only(fill.buffer, fill.byte)
                                           : compare_bits(fill.buffer, fill.values, Element::u8).count != 0;
  const Strings changed = names_of(those_of(fills_, &Fill::is_timed));
  return changed.empty()
             ? ""
             : fmt::format("the time includes filling {}, which the launch changes", join(changed));
}

}  // namespace warpsweep
