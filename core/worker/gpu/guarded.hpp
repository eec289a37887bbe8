#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "worker/gpu/memory.hpp"

namespace warpsweep {

// Memory between two guards, which show a write past either end.
class GuardedBuffer {
 public:
  static constexpr std::size_t usual_guard_bytes = 4096;

  // Guards with different `salt` differ, so copying past the end from one buffer to another shows too.
  GuardedBuffer(Place place, std::size_t bytes, std::size_t guard_bytes, std::size_t salt);

  Region region() const { return whole_.region().part(guard_.size(), bytes_); }
  double alloc_us() const { return alloc_us_; }
  // Where the first changed guard byte is, counted from the region's start.
  std::optional<std::int64_t> breach() const;

 private:
  std::size_t bytes_;
  std::vector<std::byte> guard_;
  Allocation whole_;
  double alloc_us_ = 0;
};

}  // namespace warpsweep
