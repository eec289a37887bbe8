#include "record/rewrites.hpp"

#include "record/launched.hpp"

namespace warpsweep {
namespace {

char inverse_of(char byte) { return static_cast<char>(~byte); }

// Only `const` shows that a buffer is not written. Each suspect needs a trial of its own, since an input that
// is spoilt at the same time may keep the kernel from writing.
std::vector<RecordedBuffer*> suspects_in(RecordedLaunch& recording) {
  std::set<const RecordedBuffer*> constant, writable;
  for (const RecordedArgument& argument : recording.arguments) {
    for (const auto& [place, address] : argument.pointers) {
      if (const CppType type(argument.type_at(place)); type.pointers != 0)
        (type.points_to_const ? constant : writable).insert(&recording.target_of(address));
    }
  }
  std::vector<RecordedBuffer*> suspects;
  for (RecordedBuffer& each : recording.buffers) {
    if (!each.is_needed || each.first_change || !each.variable.empty() || !each.pointers.empty()) continue;
    if (writable.contains(&each) || !constant.contains(&each)) suspects.push_back(&each);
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

// The buffer's results are in place, and this writes its earlier values.
std::optional<Changes> launch_on_inverse(const RecordedBuffer& buffer, const RecordedLaunch& recording,
                                         const Replayer& replayer) {
  OutputFile inverted(recording.folder / buffer.file_before(), OutputFile::Mode::truncate);
  const auto invert = [&](std::string piece) {
    std::ranges::transform(piece, piece.begin(), inverse_of);
    inverted.write(piece);
  };
  read_ends_in_step(buffer.bytes, invert, recording.folder / buffer.file_after());
  // An input that is inverted may keep the kernel from ending.
  write_sweep(recording, {.timeout = std::ceil(3 + 10 * recording.seconds)});
  const Launched launched(recording, replayer);
  return launched ? merge_earlier_values(buffer, recording.folder, launched) : std::nullopt;
}

void try_as_output(RecordedBuffer& buffer, RecordedLaunch& recording, const Replayer& replayer) {
  const fs::path before = recording.folder / buffer.file_before(),
                 after = recording.folder / buffer.file_after();
  const auto leave_as_input = [&] {
    buffer.first_change.reset();
    fs::rename(after, before);
  };
  fs::rename(before, after);
  buffer.first_change = 0;  // This makes it in-out in the sweep.
  std::optional<Changes> changes;
  try {
    changes = launch_on_inverse(buffer, recording, replayer);
  } catch (const MachineError&) {
    leave_as_input();
    throw;
  }
  if (!changes) return leave_as_input();
  buffer.is_inverted = true;
  recording.note_changes(buffer, *changes);
  fs::resize_file(after, buffer.used_bytes());
}

}  // namespace

void find_rewritten_buffers(RecordedLaunch& recording, const Replayer& replayer, const Notice& notice) {
  constexpr std::size_t few_trials = 32;
  const std::vector<RecordedBuffer*> suspects = suspects_in(recording);
  std::size_t left = suspects.size();
  if (left > few_trials)
    notice("replaying the launch for each of {} buffers, to find those that it writes", left);
  for (RecordedBuffer* buffer : suspects) {
    --left;
    try {
      try_as_output(*buffer, recording, replayer);
    } catch (const MachineError& error) {
      if (!recording.has_output())
        throw MachineError("this launch has changed no memory, so only a replay can find its outputs, but {}",
                           error.what());
      return notice(
          "warning: {} is taken for an input{}, since no replay could show whether it is written: {}",
          buffer->name, left == 0 ? "" : ", along with " + counted(left, "other buffer"), error.what());
    }
  }
}

bool undo_inversions(RecordedLaunch& recording) {
  bool has_changed = false;
  for (RecordedBuffer& buffer : recording.buffers) {
    if (!std::exchange(buffer.is_inverted, false)) continue;
    const fs::path before = recording.folder / buffer.file_before();
    Replacement restored(before);
    const auto write = [&](const std::string& piece) { restored.write(piece); };
    read_ends_in_step(buffer.used_bytes(), write, recording.folder / buffer.file_after());
    read_ends_in_step(buffer.spare_bytes, write, before);
    restored.commit();
    buffer.is_changed_throughout = false;
    has_changed = true;
  }
  return has_changed;
}

}  // namespace warpsweep
