#include "model/chunks.hpp"

#include <cmath>

#include "model/ranges.hpp"

namespace warpsweep {
namespace {

// Nothing overlaps with the first chunk's upload and the last one's download, and each chunk costs some
// microseconds. The sum of the two losses is least at about the square root of the job's mebibytes.
std::uint64_t usual_chunks(double bytes) {
  constexpr double mebibyte = 1 << 20, most = 64;
  return static_cast<std::uint64_t>(std::clamp(std::round(std::sqrt(bytes / mebibyte)), 1.0, most));
}

}  // namespace

Stretch Grouping::bytes_of(Stretch items) const {
  return {items.first / group_items * group_bytes, ceil_div(items.count, group_items) * group_bytes};
}

std::vector<Stretch> cut_into_chunks(std::uint64_t items, std::span<const Grouping> buffers,
                                     std::optional<std::uint64_t> wanted) {
  constexpr std::uint64_t alignment = 256;
  std::uint64_t step = 1;
  double bytes = 0;
  for (const Grouping& buffer : buffers) {
    step = std::lcm(step, buffer.group_items * (alignment / std::gcd(alignment, buffer.group_bytes)));
    bytes += static_cast<double>(buffer.bytes_of({0, items}).count);
  }
  const std::uint64_t steps = ceil_div(items, step);
  const std::uint64_t count =
      std::max<std::uint64_t>(std::min(wanted.value_or(usual_chunks(bytes)), steps), 1);
  const auto start_of = [&](std::uint64_t chunk) {
    return chunk == count ? items : static_cast<std::uint64_t>(__uint128_t{steps} * chunk / count) * step;
  };
  return each_of(indices(0, count),
                 [&](std::size_t i) { return Stretch{start_of(i), start_of(i + 1) - start_of(i)}; });
}

}  // namespace warpsweep
