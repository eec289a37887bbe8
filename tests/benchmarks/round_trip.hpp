#pragma once

#include <cstddef>

namespace warpsweep::test {

// The median microseconds of upload, addition and download from pinned memory, by the host's clock and with
// none of the harness.
double pinned_round_trip_us(std::size_t elements);

}  // namespace warpsweep::test
