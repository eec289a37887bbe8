#include "record/reach.hpp"

#include <cstring>
#include <deque>

#include "model/data_types.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t max_buffers = 2000, max_pointers = 1 << 24;

// An array of reals or of short integers holds no addresses, and is the most likely to be large.
bool may_hold_pointers(const std::string& pointer_type) {
  const CppType type(pointer_type);
  const DataType* known = find_data_type(type.base);
  return type.pointers != 1 || known == nullptr || known->element == Element::u64 ||
         known->element == Element::i64 || (known->bytes() == 1 && !is_floating(known->element));
}

class Reach {
 public:
  Reach(RecordedLaunch& recording, const HeldLaunch& held, const AgentLink& link, std::uint64_t max_bytes)
      : recording_(&recording), link_(&link), max_bytes_(max_bytes) {
    for (const MemoryBlock& block : held.memory) blocks_[block.address] = block;
  }

  void find(const GivenCubin& cubin) {
    const std::vector<RecordedBuffer> variables = find_variables(cubin);
    for (RecordedArgument& argument : recording_->arguments) {
      scan(0, argument.bytes, argument.pointers);
      for (const FoundPointer& pointer : argument.pointers) {
        if (pointer.address % array_alignment == 0) cuts_.insert(pointer.address);
      }
    }
    for (const RecordedArgument& argument : recording_->arguments) {
      for (const auto& [place, address] : argument.pointers) {
        follow(address, "argument " + argument.name, may_hold_pointers(argument.type_at(place)),
               [&] { return name_for(argument, place); });
      }
    }
    for (const RecordedBuffer& variable : variables) {
      if (variable.is_needed) unscanned_.push_back(buffers().size());
      buffers().push_back(variable);
    }
    for (; !unscanned_.empty(); unscanned_.pop_front()) scan_buffer(unscanned_.front());
    require_at_most(max_bytes_, buffers());
    for (RecordedBuffer& buffer : buffers()) {
      if (buffer.name.empty()) buffer.name = recording_->names.take("unused");
    }
  }

 private:
  std::vector<RecordedBuffer>& buffers() const { return recording_->buffers; }

  std::string name_for(const RecordedArgument& argument, std::size_t place) const {
    if (const std::optional<Layout> member = argument.leaf_at(place))
      return recording_->names.take(member->name);
    return argument.pointers.size() == 1 ? argument.name
                                         : recording_->names.take(fmt::format("{}_{}", argument.name, place));
  }

  // An argument may also point into a variable, so each is a block too.
  std::vector<RecordedBuffer> find_variables(const GivenCubin& cubin) {
    std::vector<RecordedBuffer> found;
    for (const GivenCubin::Variable& variable : cubin.variables) {
      const std::string name = cubin_name_of(variable, cubin.variables);
      if (variable.bytes == 0 || !is_cpp_name(name)) continue;
      const std::optional<std::uint64_t> address = link_->address_of(variable.symbol);
      if (!address) continue;
      RecordedBuffer& buffer =
          found.emplace_back(RecordedBuffer{recording_->names.take(without_namespaces(variable.stem)),
                                            *address, variable.bytes, *address, name});
      link_->read(*address, variable.bytes, [&](std::uint64_t offset, std::string_view bytes) {
        if (variable.is_linked) {  // Its first value is not known, but has no address of an allocation.
          scan(offset, bytes, buffer.pointers);
          buffer.is_needed = !buffer.pointers.empty();
        } else {
          buffer.is_needed |= variable.start.empty() ? bytes.find_first_not_of('\0') != bytes.npos
                                                     : bytes != variable.start.substr(offset, bytes.size());
        }
      });
    }
    for (const RecordedBuffer& each : found)
      blocks_.emplace(each.address, MemoryBlock{each.address, each.bytes});
    return found;
  }

  // A pointer may be just past the end of its array.
  const MemoryBlock* block_at(std::uint64_t address) const {
    const auto after = blocks_.upper_bound(address);
    return after != blocks_.begin() && address <= std::prev(after)->second.end() ? &std::prev(after)->second
                                                                                 : nullptr;
  }

  void scan(std::uint64_t offset, std::string_view bytes, std::vector<FoundPointer>& pointers) {
    if (blocks_.empty()) return;
    const std::uint64_t lowest = blocks_.begin()->first, span = blocks_.rbegin()->second.end() - lowest;
    for (std::size_t at = 0; at + sizeof(std::uint64_t) <= bytes.size(); at += sizeof(std::uint64_t)) {
      std::uint64_t word = 0;
      std::memcpy(&word, &bytes[at], sizeof(word));
      if (word - lowest > span || block_at(word) == nullptr) continue;
      if (++pointer_count_ > max_pointers)
        throw InputError("the launch's memory holds over {} pointers, which is more than a recording can",
                         max_pointers);
      pointers.push_back({offset + at, word});
    }
  }

  void scan_buffer(std::size_t index) {
    require_at_most(max_bytes_, buffers());
    std::vector<FoundPointer> pointers;
    link_->read(buffers()[index].address, buffers()[index].bytes,
                [&](std::uint64_t offset, std::string_view bytes) { scan(offset, bytes, pointers); });
    const std::string name = buffers()[index].name, holder = "buffer " + name;
    for (const FoundPointer& pointer : pointers)
      follow(pointer.address, holder, true, [&] { return recording_->names.take(name + "_data"); });
    buffers()[index].pointers = std::move(pointers);
  }

  void follow(std::uint64_t address, const std::string& holder, bool scans, const auto& new_name) {
    const MemoryBlock& block = *block_at(address);
    if (block.kind == MemoryBlock::Kind::managed)
      throw InputError("{} points into managed memory, which cannot be recorded", holder);
    if (!parts_.contains(block.address)) add_parts(block);
    const std::size_t index = std::prev(parts_.upper_bound(address))->second;
    RecordedBuffer& part = buffers()[index];
    if (!std::exchange(part.is_needed, true)) part.name = new_name();
    part.furthest_target = std::max(part.furthest_target, address - part.address);
    if (scans && scanned_.insert(index).second) unscanned_.push_back(index);
  }

  void add_parts(const MemoryBlock& block) {
    for (std::uint64_t start = block.address; start < block.end(); start += buffers().back().bytes) {
      const auto cut = cuts_.upper_bound(start);
      parts_[start] = buffers().size();
      buffers().push_back({.address = start,
                           .bytes = std::min(cut != cuts_.end() ? *cut : block.end(), block.end()) - start,
                           .block = block.address});
    }
    if (buffers().size() > max_buffers)
      throw InputError("the launch reaches over {} allocations, which is more than a sweep file can hold",
                       max_buffers);
  }

  RecordedLaunch* recording_;
  const AgentLink* link_;
  std::uint64_t max_bytes_;
  std::map<std::uint64_t, MemoryBlock> blocks_;
  std::set<std::uint64_t> cuts_;
  std::map<std::uint64_t, std::size_t> parts_;  // The index of the buffer that starts at each address.
  std::set<std::size_t> scanned_;
  std::deque<std::size_t> unscanned_;
  std::size_t pointer_count_ = 0;
};

}  // namespace

void find_buffers(RecordedLaunch& recording, const GivenCubin& cubin, const HeldLaunch& held,
                  const AgentLink& link, std::uint64_t max_bytes) {
  Reach(recording, held, link, max_bytes).find(cubin);
}

void require_at_most(std::uint64_t max_bytes, const std::vector<RecordedBuffer>& buffers) {
  std::uint64_t bytes = 0;
  for (const RecordedBuffer& each : buffers) bytes += each.bytes + (each.is_output() ? each.used_bytes() : 0);
  if (bytes > max_bytes)
    throw InputError("the recording would have at least {}, and --max-bytes allows {}",
                     format_bytes(static_cast<double>(bytes)), format_bytes(static_cast<double>(max_bytes)));
}

}  // namespace warpsweep
