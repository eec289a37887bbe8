#include "record/recording.hpp"

#include "declared/launches.hpp"

namespace warpsweep {
namespace {

// A source's text may not show all of a kernel's namespaces, and its types tell overloads apart.
std::optional<SourceKernel> declaration_of(const GivenCubin::Kernel& kernel,
                                           std::span<const SourceKernel> all) {
  const auto likeness = [&](const SourceKernel& each) {
    std::size_t same_types = 0;
    for (std::size_t i = 0; i < kernel.parts.size(); ++i) {
      const CppType declared(each.parameters[i].type), compiled(kernel.parts[i].type);
      same_types += declared.pointers == compiled.pointers &&
                            usual_type_name(declared.base) == usual_type_name(compiled.base)
                        ? 1
                        : 0;
    }
    return std::pair(each.name == kernel.stem, same_types);
  };
  const auto candidates = those_of(std::vector(all.begin(), all.end()), [&](const SourceKernel& each) {
    return each.parameters.size() == kernel.parts.size() &&
           without_namespaces(each.name) == without_namespaces(kernel.stem);
  });
  return candidates.empty() ? std::nullopt : std::optional(std::ranges::max(candidates, {}, likeness));
}

// The symbol of an extern "C" kernel has no types, so those come from its source, as far as that spells them
// out.
RecordedArgument argument_of(const RecordedLaunch& recording, std::size_t index, const std::string& bytes,
                             const SourceTypes& types) {
  RecordedArgument argument{fmt::format("arg{}", index + 1), false, recording.kernel.parts[index].type,
                            bytes};
  if (!recording.in_source) return argument;
  const SourceKernel::Parameter& declared = recording.in_source->parameters[index];
  argument.has_own_name = !declared.name.empty();
  if (argument.has_own_name) argument.name = declared.name;
  const CppType type(declared.type);
  if (!recording.kernel.parameters && find_data_type(type.base) != nullptr &&
      known_size_of(type) == bytes.size())
    argument.type = declared.type;
  const std::optional<Strings>& compiled = recording.kernel.parameters;  // They have no aliases.
  if (auto layout =
          types.layout_of(compiled && index < compiled->size() ? (*compiled)[index] : declared.type);
      layout && !layout->parts.empty() && layout->bytes == bytes.size())
    argument.layout = std::move(layout);
  return argument;
}

}  // namespace

void RecordedLaunch::note_changes(RecordedBuffer& buffer, const Changes& changes) const {
  constexpr std::uint64_t least_spare_bytes = 1 << 16;  // In a block that is not known to be a pool.
  buffer.first_change = changes.first_page * Changes::page_bytes;
  if (!buffer.variable.empty()) {
    buffer.is_needed = true;  // It must get its old value back before each launch.
    // Where a pointer leads into it, a replay writes to the buffer that stands in for it.
    buffer.is_uncheckable =
        !buffer.pointers.empty() || std::ranges::count(buffers, buffer.block, &RecordedBuffer::block) > 1;
    return;
  }
  const std::uint64_t next_array = std::min(round_up(changes.end, array_alignment), buffer.bytes);
  const bool is_in_pool = std::ranges::count(buffers, buffer.block, &RecordedBuffer::block) > 1;
  if ((is_in_pool || buffer.bytes - next_array >= least_spare_bytes) && next_array > buffer.furthest_target)
    buffer.spare_bytes = buffer.bytes - next_array;
  buffer.is_changed_throughout = changes.pages == ceil_div(buffer.used_bytes(), Changes::page_bytes);
}

void RecordedLaunch::require_output() const {
  if (has_output()) return;
  const std::string name = printable(kernel.name, 200);
  if (const RecordedBuffer* changed =
          find_where(buffers, [](const auto& each) { return each.first_change.has_value(); }))
    throw InputError(
        "{} changes only variables that hold addresses, such as {}, and a sweep cannot check those", name,
        printable(changed->variable, 200));
  throw InputError(
      "this launch of {} writes no memory that its arguments lead to, so nothing could be checked; choose "
      "another with --launch",
      name);
}

const RecordedBuffer& RecordedLaunch::target_of(std::uint64_t address) const {
  const RecordedBuffer* ending_there = nullptr;
  for (const RecordedBuffer& each : buffers) {
    if (!each.variable.empty() || address < each.address) continue;
    if (address - each.address < each.bytes) return each;
    if (address - each.address == each.bytes) ending_there = &each;
  }
  return *ending_there;
}

FreeNames::FreeNames(const SymbolName& kernel) : taken_(reserved_names.begin(), reserved_names.end()) {
  for (const char* word : {"true", "false", "null", "nullptr", "multiprocessors", "flags", "chunks"})
    taken_.emplace(word);
  for (const std::string& argument : kernel.template_arguments) {
    for (const std::string_view piece : pieces_of(argument)) taken_.insert(lower(piece));
  }
}

std::string FreeNames::take(std::string_view wanted) {
  constexpr std::size_t max_length = 60;
  const std::string stem(is_identifier(wanted) ? wanted.substr(0, max_length) : "data");
  std::string name = stem;
  for (int number = 2; !taken_.insert(lower(name)).second; ++number)
    name = fmt::format("{}_{}", stem, number);
  return name;
}

RecordedLaunch begin_recording(const fs::path& folder, const GivenCubin& cubin, const std::string& symbol,
                               const SourceFacts& source, const HeldLaunch& held) {
  const GivenCubin::Kernel& kernel =
      *find_where(cubin.kernels, [&](const auto& each) { return each.symbol == symbol; });
  if (!std::ranges::equal(held.arguments, kernel.parts, {}, &std::string::size, &Module::Part::bytes))
    throw MachineError("the driver and the cubin do not agree on the parameters of {}",
                       printable(kernel.name, 200));
  RecordedLaunch recording{folder,
                           kernel,
                           cubin_name_of(kernel, cubin.kernels),
                           declaration_of(kernel, source.kernels),
                           held.shape,
                           held.has_textures,
                           FreeNames(kernel)};
  for (std::size_t i = 0; i < held.arguments.size(); ++i) {
    RecordedArgument& argument =
        recording.arguments.emplace_back(argument_of(recording, i, held.arguments[i], source.types));
    argument.name = recording.names.take(argument.name);
  }
  return recording;
}

}  // namespace warpsweep
