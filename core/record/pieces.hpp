// A recording's files may be far larger than the host's memory, so they are read in pieces.
#pragma once

#include "model/agent_messages.hpp"
#include "system/files.hpp"

namespace warpsweep {

// Calls `take` with a piece of each file at a time, from the last `bytes` of each. That skips the header of a
// NumPy file.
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
