#include "record/variation.hpp"

#include "record/launched.hpp"

namespace warpsweep {
namespace {

enum class Likeness : std::uint8_t { equal, reordered, other };

// Equal counts of each byte show that the elements have only moved, whatever their size.
Likeness likeness_of(const fs::path& one, const fs::path& other, std::uint64_t bytes) {
  std::array<std::int64_t, 256> excess{};
  bool is_equal = true;
  const auto count = [&](const std::string& ones, const std::string& others) {
    if (ones == others) return;
    is_equal = false;
    for (const unsigned char byte : ones) ++excess[byte];
    for (const unsigned char byte : others) --excess[byte];
  };
  read_ends_in_step(bytes, count, one, other);
  return is_equal ? Likeness::equal : excess == decltype(excess){} ? Likeness::reordered : Likeness::other;
}

}  // namespace

bool find_unordered_outputs(RecordedLaunch& recording, const Replayer& replayer) {
  const Launched launched(recording, replayer);
  for (RecordedBuffer& buffer : recording.buffers) {
    buffer.is_in_any_order = launched && buffer.is_output() &&
                             likeness_of(recording.folder / buffer.file_after(), launched.file_of(buffer),
                                         buffer.used_bytes()) == Likeness::reordered;
  }
  return std::ranges::any_of(recording.buffers, &RecordedBuffer::is_in_any_order);
}

bool find_unmatched_variables(RecordedLaunch& recording, const Replayer& replayer) {
  const auto is_checked_variable = [](const auto& each) {
    return each.is_output() && !each.variable.empty();
  };
  if (std::ranges::none_of(recording.buffers, is_checked_variable)) return false;
  const Launched launched(recording, replayer);
  for (RecordedBuffer& buffer : recording.buffers) {
    if (!launched || !is_checked_variable(buffer)) continue;
    buffer.is_unmatched = likeness_of(recording.folder / buffer.file_after(), launched.file_of(buffer),
                                      buffer.used_bytes()) != Likeness::equal;
  }
  if (!recording.has_output()) {
    for (RecordedBuffer& buffer : recording.buffers) buffer.is_unmatched = false;
  }
  return std::ranges::any_of(recording.buffers, &RecordedBuffer::is_unmatched);
}

bool find_erratic_outputs(RecordedLaunch& recording, const Replayer& replayer,
                          const std::function<bool()>& matches) {
  std::vector<RecordedBuffer*> erratic;
  {
    const Launched first(recording, replayer), second(recording, replayer);
    for (RecordedBuffer& buffer : recording.buffers) {
      if (!first || !second || !buffer.is_output()) continue;
      const Likeness likeness =
          likeness_of(first.file_of(buffer), second.file_of(buffer), buffer.used_bytes());
      buffer.is_erratic = likeness > (buffer.is_in_any_order ? Likeness::reordered : Likeness::equal);
      if (buffer.is_erratic) erratic.push_back(&buffer);
    }
  }
  if (erratic.empty()) return false;
  if (erratic.size() > 1) {  // A single one has been checked already, and did not match.
    for (RecordedBuffer* buffer : erratic) {
      buffer->is_erratic = false;
      buffer->is_erratic = !matches();
    }
  }
  if (!recording.has_steady_output()) return false;
  if (matches()) return true;
  for (RecordedBuffer* buffer : erratic) buffer->is_erratic = false;  // The cause is another.
  return false;
}

}  // namespace warpsweep
