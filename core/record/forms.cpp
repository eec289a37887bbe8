#include "record/forms.hpp"

#include "record/reach.hpp"

namespace warpsweep {
namespace {

void copy_rest(const fs::path& from, std::uint64_t offset, OutputFile& to) {
  std::string piece;
  for (const std::uint64_t bytes = fs::file_size(from); offset < bytes; offset += piece.size()) {
    piece.resize(std::min<std::uint64_t>(window_bytes, bytes - offset));
    read_range(from, offset, std::as_writable_bytes(std::span(piece)));
    to.write(piece);
  }
}

// Gives each buffer its spare bytes back. Returns false if none has any.
bool take_spare_bytes(RecordedLaunch& recording) {
  bool has_changed = false;
  for (RecordedBuffer& buffer : recording.buffers) {
    if (buffer.spare_bytes == 0) continue;
    OutputFile after(recording.folder / buffer.file_after(), OutputFile::Mode::append);
    copy_rest(recording.folder / buffer.file_before(), buffer.used_bytes(), after);
    buffer.spare_bytes = 0;
    has_changed = true;
  }
  return has_changed;
}

// Writes the parts' files as one, which may take the place of one of them.
void concatenate(const std::vector<fs::path>& parts, const fs::path& to) {
  const fs::path joined = to.parent_path() / "joined";
  OutputFile file(joined, OutputFile::Mode::truncate);
  for (const fs::path& part : parts) copy_rest(part, 0, file);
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

// Makes one buffer of the parts of each block, which have no spare bytes. Returns false if that changes
// nothing.
bool join_parts(RecordedLaunch& recording) {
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

}  // namespace

Replayed settle_form(RecordedLaunch& recording, SweepForm& form, const Replay& replay,
                     std::uint64_t max_bytes) {
  std::vector<RecordedBuffer>& buffers = recording.buffers;
  // The launch has written to a part that no pointer leads to, so the cuts are not where arrays start.
  if (std::ranges::any_of(buffers,
                          [](const RecordedBuffer& each) { return each.is_output() && !each.is_needed; })) {
    take_spare_bytes(recording);
    join_parts(recording);
  }
  form.has_outputs = std::ranges::any_of(buffers, &RecordedBuffer::is_changed_throughout);
  const auto attempt = [&] {
    require_at_most(max_bytes, buffers);
    write_sweep(recording, form);
    return replay(recording.folder / recorded_sweep);
  };

  Replayed replayed = attempt();
  const std::function<bool()> retreats[] = {[&] { return std::exchange(form.has_outputs, false); },
                                            [&] { return take_spare_bytes(recording); },
                                            [&] { return join_parts(recording); }};
  for (const auto& retreat : retreats) {
    if (replayed.verdict == Replayed::Verdict::matches) break;
    if (retreat() && replayed.verdict == Replayed::Verdict::differs) replayed = attempt();
  }
  require_at_most(max_bytes, buffers);
  for (const RecordedBuffer& each : buffers) {
    if (each.spare_bytes != 0) fs::resize_file(recording.folder / each.file_before(), each.used_bytes());
  }
  return replayed;
}

}  // namespace warpsweep
