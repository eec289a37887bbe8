#pragma once

#include "worker/gpu/kernels.hpp"

namespace warpsweep {

// Checks that are queued on a stream like any other work, so that the host need not wait for them. The
// regions are in device or pinned memory.
class StreamCheck {
 public:
  StreamCheck() { reset(); }

  void reset() {
    Difference nothing;
    copy({reinterpret_cast<std::byte*>(&nothing), sizeof(nothing)}, total_.region());
    *findings().failed = 0;
  }
  void expect_equal(Region actual, Region expected, Element element, Tolerance allowed,
                    cudaStream_t stream) const {
    if (actual.bytes != 0) queue_compare(actual, expected, element, allowed, findings(), stream);
  }
  void expect_only(Region region, std::byte value, cudaStream_t stream) const {
    queue_search_for_other_bytes(region, value, findings(), stream);
  }

  // These two are about the checks that have run since reset().
  bool has_failed() const { return *findings().failed != 0; }
  double max_error() const {
    Difference total;
    copy(total_.region(), {reinterpret_cast<std::byte*>(&total), sizeof(total)});
    return total.max_error;
  }

 private:
  Findings findings() const {
    return {reinterpret_cast<Difference*>(total_.region().data),
            reinterpret_cast<std::uint32_t*>(failed_.region().data)};
  }

  Allocation total_{Place::device, sizeof(Difference)};
  Allocation failed_{Place::pinned, sizeof(std::uint32_t)};
};

}  // namespace warpsweep
