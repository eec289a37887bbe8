// The buffers that a replay has left, and how they are compared with a recording's files.
#pragma once

#include "record/replayer.hpp"
#include "record/sweep_writer.hpp"

namespace warpsweep {

// It launches the sweep that was written last, and is false if the kernel has failed. Throws MachineError.
class Launched {
 public:
  Launched(const RecordedLaunch& recording, const Replayer& replayer)
      : room_(recording.folder), folder_(replayer.launch(recording.folder / recorded_sweep, room_.path())) {}

  explicit operator bool() const { return folder_.has_value(); }
  fs::path file_of(const RecordedBuffer& buffer) const { return folder_.value() / (buffer.name + ".npy"); }

 private:
  TemporaryFolder room_;
  std::optional<fs::path> folder_;
};

// The files may be far larger than the host's memory. This calls `take` with a piece of each file at a time,
// from the last `bytes` of each. That skips the header of a NumPy file.
void read_ends_in_step(std::uint64_t bytes, const auto& take, const std::same_as<fs::path> auto&... files) {
  for (std::uint64_t left = bytes; left != 0;) {
    const std::size_t count = std::min(half_window_bytes, left);
    const auto piece_of = [&](const fs::path& file) {
      std::string piece(count, '\0');
      read_range(file, fs::file_size(file) - left, std::as_writable_bytes(std::span(piece)));
      return piece;
    };
    take(piece_of(files)...);
    left -= count;
  }
}

}  // namespace warpsweep
