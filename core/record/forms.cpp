#include "record/forms.hpp"

#include "record/launched.hpp"
#include "record/reach.hpp"
#include "record/rewrites.hpp"
#include "record/variation.hpp"

namespace warpsweep {
namespace {

void copy_end(const fs::path& from, std::uint64_t bytes, OutputFile& to) {
  read_ends_in_step(bytes, [&](const std::string& piece) { to.write(piece); }, from);
}

// Gives each buffer its spare bytes back. Returns false if none has any.
bool take_spare_bytes(RecordedLaunch& recording) {
  bool has_changed = false;
  for (RecordedBuffer& buffer : recording.buffers) {
    if (buffer.spare_bytes == 0) continue;
    OutputFile after(recording.folder / buffer.file_after(), OutputFile::Mode::append);
    copy_end(recording.folder / buffer.file_before(), buffer.spare_bytes, after);
    buffer.spare_bytes = 0;
    has_changed = true;
  }
  return has_changed;
}

// Writes the parts' files as one, which may take the place of one of them.
void concatenate(const std::vector<fs::path>& parts, const fs::path& to) {
  const fs::path joined = to.parent_path() / "joined";
  OutputFile file(joined, OutputFile::Mode::truncate);
  for (const fs::path& part : parts) copy_end(part, fs::file_size(part), file);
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
    whole.is_erratic = whole.is_erratic || part.is_erratic;
    before.push_back(folder / part.file_before());
    after.push_back(part.first_change ? folder / part.file_after() : before.back());
  }
  if (whole.first_change) concatenate(after, folder / whole.file_after());
  concatenate(before, folder / whole.file_before());
  return whole;
}

// Makes one buffer of each run of a block's parts that `may_join` accepts. Those have no spare bytes. Returns
// false if that changes nothing.
bool join_parts(RecordedLaunch& recording, const std::function<bool(const RecordedBuffer&)>& may_join) {
  const auto joins = [&](const RecordedBuffer& part) { return part.variable.empty() && may_join(part); };
  std::vector<RecordedBuffer> wholes;
  for (std::span<const RecordedBuffer> rest = recording.buffers; !rest.empty();) {
    std::size_t count = 1;
    while (count < rest.size() && joins(rest[0]) && joins(rest[count]) && rest[count].block == rest[0].block)
      ++count;
    wholes.push_back(count == 1 ? rest[0] : joined(rest.first(count), recording.folder));
    rest = rest.subspan(count);
  }
  return std::exchange(recording.buffers, wholes).size() != wholes.size();
}

}  // namespace

Replayed settle_form(RecordedLaunch& recording, SweepForm& form, const Replayer& replayer,
                     std::uint64_t max_bytes) {
  std::vector<RecordedBuffer>& buffers = recording.buffers;
  const auto assume_outputs = [&] {
    form.has_outputs = std::ranges::any_of(buffers, &RecordedBuffer::is_changed_throughout);
  };
  const auto make_in_out = [&] { return std::exchange(form.has_outputs, false); };
  // An attention kernel's q, k and v may be columns of one array, for example.
  const auto join_inputs = [&] {
    if (!join_parts(recording, std::not_fn(&RecordedBuffer::is_output))) return false;
    assume_outputs();
    return true;
  };
  const auto join_all = [&] { return join_parts(recording, [](const RecordedBuffer&) { return true; }); };
  const auto attempt = [&] {
    require_at_most(max_bytes, buffers);
    write_sweep(recording, form);
    return replayer.judge(recording.folder / recorded_sweep);
  };

  // The launch has written to a part that no pointer leads to, so the cuts are not where arrays start.
  if (std::ranges::any_of(buffers,
                          [](const RecordedBuffer& each) { return each.is_output() && !each.is_needed; })) {
    take_spare_bytes(recording);
    join_all();
  }
  assume_outputs();
  Replayed replayed = attempt();
  const auto differs = [&] { return replayed.verdict == Replayed::Verdict::differs; };
  const auto matches = [&] { return attempt().verdict == Replayed::Verdict::matches; };
  const auto survey = [&](const auto& find, const auto&... more) {
    try {
      return differs() && find(recording, replayer, more...);
    } catch (const MachineError&) {
      return false;  // The disk may have no room for a survey, and the recording is still worth keeping.
    }
  };
  const std::function<bool()> retreats[] = {make_in_out,
                                            [&] { return undo_inversions(recording); },
                                            [&] { return survey(find_unordered_outputs); },
                                            [&] { return survey(find_unmatched_variables); },
                                            join_inputs,
                                            make_in_out,
                                            [&] { return survey(find_erratic_outputs, matches); },
                                            [&] { return take_spare_bytes(recording); },
                                            join_all};
  for (const auto& retreat : retreats) {
    if (replayed.verdict == Replayed::Verdict::matches) break;
    if (retreat() && differs()) replayed = attempt();
  }
  // A variable may have differed only within its tolerance, or for a cause that a later retreat has removed.
  for (RecordedBuffer& each : buffers) {
    if (std::exchange(each.is_unmatched, false) && replayed.verdict == Replayed::Verdict::matches)
      each.is_unmatched = !matches();
  }
  require_at_most(max_bytes, buffers);
  for (const RecordedBuffer& each : buffers) {
    if (each.spare_bytes != 0) fs::resize_file(recording.folder / each.file_before(), each.used_bytes());
  }
  return replayed;
}

}  // namespace warpsweep
