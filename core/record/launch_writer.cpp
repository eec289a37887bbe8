#include "record/launch_writer.hpp"

#include <bit>

#include "declared/launches.hpp"
#include "record/spelling.hpp"

namespace warpsweep {
namespace {

// Structs get a line each, if they make it long.
std::string arguments_line(const Strings& arguments) {
  const std::string listed = join(arguments);
  if (listed.size() > 100 && has_text(listed, "{"))
    return "      arguments:\n        - " + join(arguments, "\n        - ") + "\n";
  return arguments.empty() ? "" : "      arguments: [" + listed + "]\n";
}

Dimensions dimensions_of(const LaunchShape::Extents& extents) { return {extents[0], extents[1], extents[2]}; }

std::string extents_text(const Strings& extents) {
  return extents.size() == 1 ? extents[0] : "[" + join(extents) + "]";
}

std::size_t rank_of(const LaunchShape::Extents& extents) {
  return extents[2] != 1 ? 3 : extents[1] != 1 ? 2 : 1;
}

class LaunchWriter {
 public:
  LaunchWriter(const RecordedLaunch& recording, const BufferTypes& types, const RecordedTuning& tuning)
      : recording_(&recording), types_(&types), tuning_(&tuning) {}

  WrittenLaunch write() {
    Strings plain, by_members;
    for (const RecordedArgument& argument : recording_->arguments) {
      plain.push_back(spell(argument));
      by_members.push_back(spell_members(argument).value_or(plain.back()));
    }
    const LaunchShape& shape = recording_->shape;
    const auto items = each_of(indices(0, std::max(rank_of(shape.grid), rank_of(shape.block))),
                               [&](std::size_t i) { return items_of(shape.grid[i], shape.block[i]); });
    written_.for_binary =
        arguments_line(plain) + shape_lines(extents_text(each_of(items, &Items::for_binary)));
    written_.for_source = arguments_line(by_members) +
                          shape_lines(extents_text(each_of(items, &Items::for_source)) + remark_on_items());
    return written_;
  }

 private:
  struct Items {
    std::string for_binary, for_source;
  };

  std::string spell_pointer(std::uint64_t address) const {
    const RecordedBuffer& buffer = recording_->target_of(address);
    const std::uint64_t offset = (address - buffer.address) / types_->at(buffer.name)->bytes();
    return offset == 0 ? buffer.name : fmt::format("{} + {}", buffer.name, offset);
  }

  bool suits(const CppType& pointer, std::uint64_t address) const {
    const RecordedBuffer& target = recording_->target_of(address);
    return target.is_linked() || can_point_to(pointer, {.element = types_->at(target.name)->element});
  }

  // Only a compiler can place members, so this is for the variant `source`. A pointer into the host's own
  // memory becomes null.
  std::optional<std::string> spell_members(const RecordedArgument& argument) {
    const auto is_pointer = [&](const FoundPointer& each) {
      return CppType(argument.type_at(each.place)).pointers != 0;
    };
    if (!argument.layout || !std::ranges::all_of(argument.pointers, is_pointer)) return std::nullopt;
    for (std::size_t byte = 0; byte < argument.bytes.size(); ++byte) {
      if (const std::optional<Layout> leaf = argument.leaf_at(byte);
          leaf && CppType(leaf->type).pointers == 0)
        note_count(spell_typed(argument.bytes.substr(byte, leaf->bytes), CppType(leaf->type)).value_or(""));
    }
    const auto spell_member = [&](std::size_t byte, const CppType& type) -> std::optional<std::string> {
      const FoundPointer* found =
          find_where(argument.pointers, [&](const auto& each) { return each.place == byte; });
      if (found == nullptr) return "null";
      return suits(type, found->address) ? std::optional(spell_pointer(found->address)) : std::nullopt;
    };
    return spell_by_members(argument.bytes, *argument.layout, spell_member);
  }

  void note_count(const std::string& number, const std::string& name = "") {
    if (const auto count = parse<std::uint64_t>(number))
      counts_.emplace_back(name.empty() ? number : name, *count);
  }

  // A value is placed by its bytes unless both variants would take it as it stands.
  std::string spell(const RecordedArgument& argument) {
    std::map<std::size_t, std::string> pointers;
    for (const auto& [place, address] : argument.pointers) pointers[place] = spell_pointer(address);
    const std::size_t bytes = argument.bytes.size();
    const bool is_untyped =
        !recording_->kernel.parameters && !recording_->in_source && std::has_single_bit(bytes) && bytes <= 8;
    const CppType type(argument.type);
    if (!pointers.empty() && (is_untyped || type.pointers != 0) && suits(type, argument.pointers[0].address))
      return pointers[0];
    std::string by_bytes = spell_by_bytes(argument.bytes, pointers);
    if (pointers.empty() && type.pointers != 0 && by_bytes != "null")
      written_.doubts.push_back(
          fmt::format("argument {} points to memory that CUDA has not allocated", argument.name));
    if (!pointers.empty() || type.pointers != 0) return by_bytes;

    const std::optional<std::string> number =
        is_untyped ? spell_untyped(argument.bytes) : spell_typed(argument.bytes, type);
    if (!number) return by_bytes;
    if (argument.has_own_name) written_.parameters.push_back(argument.name + ": " + *number);
    const std::string& text = argument.has_own_name ? argument.name : *number;
    note_count(*number, text);
    return text;
  }

  // The argument, if any, whose value as a number of items would need this many blocks.
  std::optional<std::string> count_for(std::uint64_t blocks, std::uint64_t items_a_block) {
    const auto explains = [&](const auto& each) {
      return blocks > 1 && ceil_div(each.second, items_a_block) == blocks;
    };
    const auto found = std::ranges::find_if(counts_, explains);
    if (found == counts_.end()) return std::nullopt;
    std::rotate(found, found + 1, counts_.end());  // The next dimension prefers another.
    return counts_.back().first;
  }

  // A grid that an argument explains stays right for any block, and for any value of a tuning parameter that
  // counts the items of a thread. Any other keeps its number of threads.
  Items items_of(std::uint64_t blocks, std::uint64_t threads) {
    if (const auto count = count_for(blocks, threads)) return {*count, *count};
    for (const auto& [name, value] : *tuning_) {
      const auto items_a_thread = parse<std::uint32_t>(value).value_or(0);
      if (items_a_thread < 2 || std::ranges::count(*tuning_ | std::views::values, value) > 1) continue;
      if (const auto count = count_for(blocks, threads * items_a_thread)) {
        const auto divided_by = [&](const std::string& divisor) {
          return fmt::format(R"-("ceil_div({}, {})")-", *count, divisor);
        };
        return {divided_by(value), divided_by(name)};
      }
    }
    const std::string all = std::to_string(blocks * threads);
    return {all, all};
  }

  // One launch cannot show whether the grid depends on a parameter that is 1.
  std::string remark_on_items() const {
    const auto* one = find_where(*tuning_, [](const auto& each) { return each.second == "1"; });
    return one == nullptr ? ""
                          : fmt::format("  # If each thread takes {0} items, divide by {0}.", one->first);
  }

  std::string shape_lines(const std::string& items) const {
    const auto& [grid, block, cluster, shared_bytes, is_cooperative, is_dependent] = recording_->shape;
    Strings lines{"block: " + to_string(dimensions_of(block)), "items: " + items};
    if (shared_bytes != 0) lines.push_back(fmt::format("shared: {}", shared_bytes));
    if (cluster && dimensions_of(*cluster).count() > 1)
      lines.push_back("cluster: " + extents_text(each_of(std::span(*cluster).first(rank_of(*cluster)),
                                                         [](auto each) { return std::to_string(each); })));
    if (is_cooperative) lines.emplace_back("cooperative: true");
    if (is_dependent) lines.emplace_back("dependent: true");
    Strings unordered;
    for (const RecordedBuffer& buffer : recording_->buffers) {
      if (buffer.is_in_any_order) unordered.push_back(buffer.name);
    }
    if (!unordered.empty())
      lines.push_back(fmt::format("any_order: [{}]  # A replay gave another order.", join(unordered)));
    return "      " + join(lines, "\n      ") + "\n";
  }

  const RecordedLaunch* recording_;
  const BufferTypes* types_;
  const RecordedTuning* tuning_;
  WrittenLaunch written_;
  std::vector<std::pair<std::string, std::uint64_t>> counts_;  // The arguments that may count the items.
};

}  // namespace

WrittenLaunch write_launch(const RecordedLaunch& recording, const BufferTypes& types,
                           const RecordedTuning& tuning) {
  return LaunchWriter(recording, types, tuning).write();
}

}  // namespace warpsweep
