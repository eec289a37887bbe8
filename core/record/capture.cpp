#include "record/capture.hpp"

#include "model/clock.hpp"
#include "model/hash.hpp"
#include "record/reach.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t page_bytes = Changes::page_bytes;
static_assert(half_window_bytes % page_bytes == 0);

void add_page_hashes(std::string_view bytes, std::vector<std::uint64_t>& hashes) {
  for (std::size_t at = 0; at < bytes.size(); at += page_bytes)
    hashes.push_back(Hash().add(bytes.substr(at, page_bytes)).value());
}

// Returns a hash of each page, by which a change is found without reading the file again.
std::vector<std::uint64_t> save_before(const RecordedBuffer& buffer, const fs::path& folder,
                                       const AgentLink& link) {
  OutputFile file(folder / buffer.file_before(), OutputFile::Mode::truncate);
  std::vector<std::uint64_t> hashes;
  link.read(buffer.address, buffer.bytes, [&](std::uint64_t /*offset*/, std::string_view bytes) {
    file.write(bytes);
    file.start_sync();
    add_page_hashes(bytes, hashes);
  });
  return hashes;
}

void save_results(const RecordedBuffer& buffer, const fs::path& folder, const AgentLink& link) {
  OutputFile file(folder / buffer.file_after(), OutputFile::Mode::truncate);
  link.read(buffer.address, buffer.used_bytes(), [&](std::uint64_t /*offset*/, std::string_view bytes) {
    file.write(bytes);
    file.start_sync();
  });
}

std::uint64_t last_change_in(std::uint64_t page, const RecordedBuffer& buffer, const fs::path& folder,
                             const AgentLink& link) {
  std::uint64_t end = page * page_bytes;
  std::string before(std::min(page_bytes, buffer.bytes - end), '\0');
  read_range(folder / buffer.file_before(), end, std::as_writable_bytes(std::span(before)));
  link.read(buffer.address + end, before.size(), [&](std::uint64_t /*offset*/, std::string_view after) {
    const auto last = std::mismatch(after.rbegin(), after.rend() - 1, before.rbegin()).first;
    end += static_cast<std::size_t>(after.rend() - last);
  });
  return end - 1;
}

void find_changes(RecordedBuffer& buffer, std::span<const std::uint64_t> before,
                  const RecordedLaunch& recording, const AgentLink& link) {
  std::vector<std::uint64_t> after;
  link.read(buffer.address, buffer.bytes,
            [&](std::uint64_t /*offset*/, std::string_view bytes) { add_page_hashes(bytes, after); });
  Changes changes;
  for (std::size_t page = 0; page < after.size(); ++page) {
    if (after[page] != before[page]) changes.add(page * page_bytes);
  }
  if (changes.pages == 0) return;
  changes.add(last_change_in(changes.end / page_bytes, buffer, recording.folder, link));
  recording.note_changes(buffer, changes);
}

}  // namespace

RecordedLaunch capture_launch(const CaptureRequest& request, const HeldLaunch& held, const AgentLink& link) {
  const GivenCubin cubin(request.cubin, "the application's cubin");
  RecordedLaunch recording = begin_recording(request.folder, cubin, request.symbol, *request.source, held);
  if (recording.kernel.reads_textures && held.has_textures)
    throw InputError("{} uses textures or surfaces, which cannot be recorded",
                     printable(recording.kernel.name, 200));
  find_buffers(recording, cubin, held, link, request.max_bytes);

  OutputFile(request.folder / recorded_cubin, OutputFile::Mode::truncate).write(request.cubin);
  std::vector<RecordedBuffer>& buffers = recording.buffers;
  const auto hashes =
      each_of(buffers, [&](const RecordedBuffer& each) { return save_before(each, request.folder, link); });
  const auto start = std::chrono::steady_clock::now();
  link.run_launch();
  recording.seconds = seconds_since(start);
  for (std::size_t i = 0; i < buffers.size(); ++i) find_changes(buffers[i], hashes[i], recording, link);
  require_at_most(request.max_bytes, buffers);
  for (const RecordedBuffer& each : buffers) {
    if (each.is_output()) save_results(each, request.folder, link);
  }
  return recording;
}

}  // namespace warpsweep
