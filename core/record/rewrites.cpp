#include "record/rewrites.hpp"

#include "record/launched.hpp"

namespace warpsweep {
namespace {

char inverse_of(char byte) { return static_cast<char>(~byte); }

// Each costs a launch on spoilt data. So if the launch has changed something, only a buffer that stands out
// is tried: one that is not const, among others that are.
std::vector<RecordedBuffer*> suspects_in(RecordedLaunch& recording) {
  constexpr std::size_t max_suspects = 32;
  std::set<const RecordedBuffer*> constant, writable;
  for (const RecordedArgument& argument : recording.arguments) {
    for (const auto& [place, address] : argument.pointers) {
      if (const CppType type(argument.type_at(place)); type.pointers != 0)
        (type.points_to_const ? constant : writable).insert(&recording.target_of(address));
    }
  }
  const bool has_output = std::ranges::any_of(recording.buffers, &RecordedBuffer::is_output);
  std::vector<RecordedBuffer*> suspects;
  for (RecordedBuffer& each : recording.buffers) {
    if (!each.is_needed || each.first_change || !each.variable.empty() || !each.pointers.empty()) continue;
    const bool may_be_written = writable.contains(&each) ? !has_output || !constant.empty()
                                                         : !has_output && !constant.contains(&each);
    if (may_be_written && suspects.size() < max_suspects) suspects.push_back(&each);
  }
  return suspects;
}

// Writes the buffer's earlier values: inverted where the launch has put the results back, and the results
// elsewhere. Returns nothing if it has left any other value, since it then reads the buffer.
std::optional<Changes> merge_earlier_values(const RecordedBuffer& buffer, const fs::path& folder,
                                            const Launched& launched) {
  OutputFile file(folder / buffer.file_before(), OutputFile::Mode::truncate);
  Changes changes;
  bool is_read = false;
  std::uint64_t offset = 0;
  const auto merge = [&](const std::string& results, std::string left) {
    for (std::size_t i = 0; i < left.size(); ++i) {
      if (left[i] == results[i]) changes.add(offset + i);
      is_read = is_read || (left[i] != results[i] && left[i] != inverse_of(results[i]));
      left[i] = inverse_of(left[i]);
    }
    file.write(left);
    offset += left.size();
  };
  read_ends_in_step(buffer.bytes, merge, folder / buffer.file_after(), launched.file_of(buffer));
  return is_read || changes.pages == 0 ? std::nullopt : std::optional(changes);
}

void try_as_output(RecordedBuffer& buffer, RecordedLaunch& recording, const Replayer& replayer) {
  const fs::path before = recording.folder / buffer.file_before(),
                 after = recording.folder / buffer.file_after();
  fs::rename(before, after);
  OutputFile inverted(before, OutputFile::Mode::truncate);
  const auto invert = [&](std::string piece) {
    std::ranges::transform(piece, piece.begin(), inverse_of);
    inverted.write(piece);
  };
  read_ends_in_step(buffer.bytes, invert, after);

  // An input that is inverted may keep the kernel from ending.
  buffer.first_change = 0;
  write_sweep(recording, {.timeout = std::ceil(3 + 10 * recording.seconds)});
  buffer.first_change.reset();
  const Launched launched(recording, replayer);
  const std::optional<Changes> changes =
      launched ? merge_earlier_values(buffer, recording.folder, launched) : std::nullopt;
  if (!changes) return fs::rename(after, before);
  recording.note_changes(buffer, *changes);
  fs::resize_file(after, buffer.used_bytes());
}

}  // namespace

void find_rewritten_buffers(RecordedLaunch& recording, const Replayer& replayer) {
  for (RecordedBuffer* buffer : suspects_in(recording)) try_as_output(*buffer, recording, replayer);
}

}  // namespace warpsweep
