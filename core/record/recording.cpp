#include "record/recording.hpp"

#include "model/data_types.hpp"

namespace warpsweep {
namespace {

std::optional<SourceKernel> declaration_of(const GivenCubin::Kernel& kernel,
                                           std::span<const SourceKernel> all) {
  const auto last_part = [](const std::string& name) { return name.substr(name.rfind(':') + 1); };
  for (const bool whole_name : {true, false}) {
    const SourceKernel* found = find_where(all, [&](const SourceKernel& each) {
      return each.parameters.size() == kernel.parts.size() &&
             (whole_name ? each.name == kernel.stem : last_part(each.name) == last_part(kernel.stem));
    });
    if (found != nullptr) return *found;
  }
  return std::nullopt;
}

// The symbol of an extern "C" kernel has no types, so those come from its source, as far as that spells them
// out.
RecordedArgument argument_of(const Recording& recording, std::size_t index, const std::string& bytes) {
  RecordedArgument argument{fmt::format("arg{}", index + 1), false, recording.kernel.parts[index].type,
                            bytes};
  if (!recording.in_source) return argument;
  const SourceKernel::Parameter& declared = recording.in_source->parameters[index];
  argument.has_own_name = !declared.name.empty();
  if (argument.has_own_name) argument.name = declared.name;
  const CppType type(declared.type);
  const DataType* known = find_data_type(type.base);
  if (!recording.kernel.parameters && known != nullptr && (type.pointers != 0 || known->lanes == 1) &&
      bytes.size() == (type.pointers != 0 ? sizeof(void*) : known->bytes()))
    argument.type = declared.type;
  return argument;
}

// Writes the parts' files as one, which may take the place of one of them.
void concatenate(const std::vector<fs::path>& parts, const fs::path& to) {
  const fs::path joined = to.parent_path() / "joined";
  OutputFile file(joined, OutputFile::Mode::truncate);
  std::string piece;
  for (const fs::path& part : parts) {
    for (std::uint64_t offset = 0, bytes = fs::file_size(part); offset < bytes; offset += piece.size()) {
      piece.resize(std::min<std::uint64_t>(window_bytes, bytes - offset));
      read_range(part, offset, std::as_writable_bytes(std::span(piece)));
      file.write(piece);
    }
  }
  fs::rename(joined, to);
}

RecordedBuffer joined(std::span<const RecordedBuffer> parts, const fs::path& folder) {
  const RecordedBuffer* named = find_where(parts, &RecordedBuffer::is_needed);
  RecordedBuffer whole{
      .name = named->name, .address = parts[0].address, .block = parts[0].block, .is_needed = true};
  std::vector<fs::path> before, after;
  for (const RecordedBuffer& part : parts) {
    if (part.first_change && !whole.first_change) whole.first_change = whole.bytes + *part.first_change;
    for (const auto& [place, address] : part.pointers)
      whole.pointers.push_back({whole.bytes + place, address});
    whole.bytes += part.bytes;
    before.push_back(folder / part.file_before());
    after.push_back(part.first_change ? folder / part.file_after() : before.back());
  }
  if (whole.first_change) concatenate(after, folder / whole.file_after());
  concatenate(before, folder / whole.file_before());
  return whole;
}

}  // namespace

const RecordedBuffer& Recording::target_of(std::uint64_t address) const {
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

Recording begin_recording(const fs::path& folder, const GivenCubin& cubin, const std::string& symbol,
                          std::span<const SourceKernel> source_kernels, const HeldLaunch& held) {
  const GivenCubin::Kernel& kernel =
      *find_where(cubin.kernels, [&](const auto& each) { return each.symbol == symbol; });
  if (!std::ranges::equal(held.arguments, kernel.parts, {}, &std::string::size, &Module::Part::bytes))
    throw MachineError("the driver and the cubin do not agree on the parameters of {}",
                       printable(kernel.name, 200));
  Recording recording{folder,
                      kernel,
                      cubin_name_of(kernel, cubin.kernels),
                      declaration_of(kernel, source_kernels),
                      held.shape,
                      held.has_textures,
                      FreeNames(kernel)};
  for (std::size_t i = 0; i < held.arguments.size(); ++i) {
    RecordedArgument& argument =
        recording.arguments.emplace_back(argument_of(recording, i, held.arguments[i]));
    argument.name = recording.names.take(argument.name);
  }
  return recording;
}

bool join_parts(Recording& recording) {
  std::vector<RecordedBuffer> wholes;
  for (std::span<const RecordedBuffer> rest = recording.buffers; !rest.empty();) {
    std::size_t count = 1;
    while (count < rest.size() && rest[0].variable.empty() && rest[count].variable.empty() &&
           rest[count].block == rest[0].block)
      ++count;
    wholes.push_back(count == 1 ? rest[0] : joined(rest.first(count), recording.folder));
    rest = rest.subspan(count);
  }
  return std::exchange(recording.buffers, wholes).size() != wholes.size();
}

}  // namespace warpsweep
