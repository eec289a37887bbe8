#pragma once

#include <cstddef>
#include <vector>

namespace warpsweep::test {

// The median microseconds of upload, addition and download from pinned memory, by the host's clock and with
// none of the harness.
double pinned_round_trip_us(std::size_t elements);

// A way to overlap those on three streams. Each stream has one stage of all chunks, or all stages of every
// third chunk.
struct Overlap {
  std::size_t chunks;
  bool stream_has_one_stage;
};

// The same median for each of these ways. `elements` is a multiple of their chunks.
std::vector<double> overlapped_round_trips_us(std::size_t elements, const std::vector<Overlap>& ways);

}  // namespace warpsweep::test
