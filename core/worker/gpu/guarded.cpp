#include "worker/gpu/guarded.hpp"

#include <algorithm>
#include <cstring>
#include <random>

#include "model/clock.hpp"

namespace warpsweep {
namespace {

// Random words that read as floats between 2 and 4. With NaN or very unlike magnitudes, a stray
// `y[n] += x[n]` would leave the guard as it was.
std::vector<std::byte> guard_pattern(std::size_t bytes, std::size_t salt) {
  std::vector<std::byte> pattern(bytes);
  std::minstd_rand random(salt + 1);
  random.discard(4);
  for (std::size_t i = 0; i < bytes; i += sizeof(std::uint32_t)) {
    const auto word = static_cast<std::uint32_t>(0x40000000 | (random() >> 8));
    std::memcpy(&pattern[i], &word, sizeof(word));
  }
  return pattern;
}

}  // namespace

GuardedBuffer::GuardedBuffer(Place place, std::size_t bytes, std::size_t guard_bytes, std::size_t salt)
    : bytes_(bytes), guard_(guard_pattern(guard_bytes, salt)) {
  const double start = steady_seconds();
  whole_ = Allocation(place, bytes + 2 * guard_bytes);
  alloc_us_ = (steady_seconds() - start) * 1e6;
  for (const std::size_t offset : {std::size_t{0}, guard_bytes + bytes}) {
    copy({guard_.data(), guard_bytes}, whole_.region().part(offset, guard_bytes));
  }
}

std::optional<std::int64_t> GuardedBuffer::breach() const {
  std::vector<std::byte> found(guard_.size());
  for (const std::size_t offset : {guard_.size() + bytes_, std::size_t{0}}) {
    copy(whole_.region().part(offset, found.size()), {found.data(), found.size()});
    if (found.empty() || std::memcmp(found.data(), guard_.data(), found.size()) == 0) continue;
    const std::int64_t changed = std::ranges::mismatch(found, guard_).in1 - found.begin();
    return static_cast<std::int64_t>(offset) + changed - static_cast<std::int64_t>(guard_.size());
  }
  return std::nullopt;
}

}  // namespace warpsweep
