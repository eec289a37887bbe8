#include "record/capture.hpp"

#include "model/chunks.hpp"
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
std::vector<std::uint64_t> save_before(const RecordedBuffer& buffer, const fs::path& folder,
                                       const AgentLink& link) {
  OutputFile file(folder / buffer.file_before(), OutputFile::Mode::truncate);
  std::vector<std::uint64_t> hashes;
  link.read(buffer.address, buffer.bytes, [&](std::uint64_t /*offset*/, std::string_view bytes) {
    file.write(bytes);
    add_page_hashes(bytes, hashes);
  });
  return hashes;
}

void save_results(const RecordedBuffer& buffer, const fs::path& folder, const AgentLink& link) {
  OutputFile file(folder / buffer.file_after(), OutputFile::Mode::truncate);
  link.read(buffer.address, buffer.used_bytes(),
            [&](std::uint64_t /*offset*/, std::string_view bytes) { file.write(bytes); });
}

// Where the next array could start, after the last change in this page.
std::uint64_t end_of_change(const RecordedBuffer& buffer, std::uint64_t page, const fs::path& folder,
                            const AgentLink& link) {
  std::uint64_t end = page * page_bytes;
  std::string before(std::min(page_bytes, buffer.bytes - end), '\0');
  read_range(folder / buffer.file_before(), end, std::as_writable_bytes(std::span(before)));
  link.read(buffer.address + end, before.size(), [&](std::uint64_t /*offset*/, std::string_view after) {
    end += static_cast<std::size_t>(after.rend() -
                                    std::mismatch(after.rbegin(), after.rend(), before.rbegin()).first);
  });
  return std::min(ceil_div(end, array_alignment) * array_alignment, buffer.bytes);
}

void find_changes(RecordedBuffer& buffer, std::span<const std::uint64_t> before,
                  const RecordedLaunch& recording, const AgentLink& link) {
  constexpr std::uint64_t least_spare_bytes = 1 << 16;  // In a block that is not known to be a pool.
  std::vector<std::uint64_t> after;
  link.read(buffer.address, buffer.bytes,
            [&](std::uint64_t /*offset*/, std::string_view bytes) { add_page_hashes(bytes, after); });
  const auto changed =
      those_of(indices(0, after.size()), [&](std::size_t page) { return after[page] != before[page]; });
  if (changed.empty()) return;
  buffer.first_change = changed.front() * page_bytes;
  if (!buffer.variable.empty()) {
    buffer.is_needed = true;  // It must get its old value back before each launch.
    return;
  }
  const std::uint64_t end = end_of_change(buffer, changed.back(), recording.folder, link);
  const bool is_in_pool = std::ranges::count(recording.buffers, buffer.block, &RecordedBuffer::block) > 1;
  if ((is_in_pool || buffer.bytes - end >= least_spare_bytes) && end > buffer.furthest_target)
    buffer.spare_bytes = buffer.bytes - end;
  buffer.is_changed_throughout = changed.size() == ceil_div(buffer.used_bytes(), page_bytes);
}

void require_output(const RecordedLaunch& recording, const std::string& kernel) {
  if (std::ranges::any_of(recording.buffers, &RecordedBuffer::is_output)) return;
  if (const RecordedBuffer* changed =
          find_where(recording.buffers, [](const auto& each) { return each.first_change.has_value(); }))
    throw InputError("{} changes only variables, such as {}, and a sweep cannot check those", kernel,
                     printable(changed->variable, 200));
  throw InputError(
      "this launch of {} changes no memory that its arguments lead to, so nothing could be checked; choose "
      "another with --launch",
      kernel);
}

}  // namespace

RecordedLaunch capture_launch(const CaptureRequest& request, const HeldLaunch& held, const AgentLink& link) {
  const GivenCubin cubin(request.cubin, "the application's cubin");
  RecordedLaunch recording =
      begin_recording(request.folder, cubin, request.symbol, request.source_kernels, held);
  const std::string name = printable(recording.kernel.name, 200);
  if (recording.kernel.reads_textures && held.has_textures)
    throw InputError("{} uses textures or surfaces, which cannot be recorded", name);
  find_buffers(recording, cubin, held, link, request.max_bytes);

  OutputFile(request.folder / recorded_cubin, OutputFile::Mode::truncate).write(request.cubin);
  std::vector<RecordedBuffer>& buffers = recording.buffers;
  const auto hashes =
      each_of(buffers, [&](const RecordedBuffer& each) { return save_before(each, request.folder, link); });
  link.run_launch();
  for (std::size_t i = 0; i < buffers.size(); ++i) find_changes(buffers[i], hashes[i], recording, link);
  require_output(recording, name);
  require_at_most(request.max_bytes, buffers);
  for (const RecordedBuffer& each : buffers) {
    if (each.is_output()) save_results(each, request.folder, link);
  }
  return recording;
}

}  // namespace warpsweep
