// Cuts a pipelined job into chunks.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace warpsweep {

constexpr std::uint64_t ceil_div(std::uint64_t whole, std::uint64_t part) {
  return whole / part + (whole % part != 0 ? 1 : 0);
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) {
  return ceil_div(value, unit) * unit;
}

constexpr std::uint64_t max_chunks = 4096;

// Consecutive items of a job, or consecutive bytes of a buffer.
struct Stretch {
  std::uint64_t first = 0, count = 0;
};

// A plugin's statement that a buffer has `elements` elements for every `items` items. If `items` is zero, the
// buffer does not divide. If only `elements` is zero, it must be worked out from the buffer's length.
struct ItemGroup {
  std::uint64_t items = 0, elements = 0;
};

// How a buffer divides: it has `group_bytes` for each group of `group_items` items, the last one included.
struct Grouping {
  std::uint64_t group_items, group_bytes;

  Stretch bytes_of(Stretch items) const;
};

// The chunks are about equal, and each starts on a multiple of 256 bytes in every buffer, as a whole job
// does. A small job may therefore get fewer than are wanted. Without `wanted`, their number follows from the
// size.
std::vector<Stretch> cut_into_chunks(std::uint64_t items, std::span<const Grouping> buffers,
                                     std::optional<std::uint64_t> wanted);

}  // namespace warpsweep
