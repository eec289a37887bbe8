#include "record/capture.hpp"

#include "model/hash.hpp"
#include "record/reach.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t page_bytes = 4096;
static_assert(half_window_bytes % page_bytes == 0);

void add_page_hashes(std::string_view bytes, std::vector<std::uint64_t>& hashes) {
  for (std::size_t at = 0; at < bytes.size(); at += page_bytes)
    hashes.push_back(Hash().add(bytes.substr(at, page_bytes)).value());
}

// Returns a hash of each page, by which a change is found without reading the file again.
std::vector<std::uint64_t> save(const RecordedBuffer& buffer, const fs::path& path, const AgentLink& link) {
  OutputFile file(path, OutputFile::Mode::truncate);
  std::vector<std::uint64_t> hashes;
  link.read(buffer.address, buffer.bytes, [&](std::uint64_t /*offset*/, std::string_view bytes) {
    file.write(bytes);
    add_page_hashes(bytes, hashes);
  });
  return hashes;
}

void find_changes(RecordedBuffer& buffer, const std::vector<std::uint64_t>& before, const AgentLink& link) {
  std::vector<std::uint64_t> after;
  link.read(buffer.address, buffer.bytes,
            [&](std::uint64_t /*offset*/, std::string_view bytes) { add_page_hashes(bytes, after); });
  if (after == before) return;
  buffer.first_change =
      static_cast<std::size_t>(std::ranges::mismatch(after, before).in1 - after.begin()) * page_bytes;
  buffer.is_changed_throughout = std::ranges::equal(after, before, std::not_equal_to());
  // A variable that the launch changes must get its old value back before each launch.
  if (!buffer.variable.empty()) buffer.is_needed = true;
}

}  // namespace

Recording capture_launch(const CaptureRequest& request, const HeldLaunch& held, const AgentLink& link) {
  const GivenCubin cubin(request.cubin, "the application's cubin");
  Recording recording = begin_recording(request.folder, cubin, request.symbol, request.source_kernels, held);
  const std::string name = printable(recording.kernel.name, 200);
  if (recording.kernel.reads_textures && held.has_textures)
    throw InputError("{} uses textures or surfaces, which cannot be recorded", name);
  find_buffers(recording, cubin, held, link, request.max_bytes);

  OutputFile(request.folder / recorded_cubin, OutputFile::Mode::truncate).write(request.cubin);
  std::vector<RecordedBuffer>& buffers = recording.buffers;
  const auto hashes = each_of(buffers, [&](const RecordedBuffer& each) {
    return save(each, request.folder / each.file_before(), link);
  });
  link.run_launch();
  for (std::size_t i = 0; i < buffers.size(); ++i) find_changes(buffers[i], hashes[i], link);
  if (std::ranges::none_of(buffers, &RecordedBuffer::is_output))
    throw InputError(
        "this launch of {} changes no memory that its arguments lead to, so nothing could be checked; choose "
        "another with --launch",
        name);
  require_at_most(request.max_bytes, buffers);
  for (const RecordedBuffer& each : buffers) {
    if (each.is_output()) save(each, request.folder / each.file_after(), link);
  }
  return recording;
}

}  // namespace warpsweep
