#pragma once

#include "model/machine.hpp"
#include "model/outcome.hpp"
#include "worker/gpu/compare_kernels.hpp"
#include "worker/gpu/cuda.hpp"
#include "worker/gpu/driver.hpp"

namespace warpsweep {

Device describe_device(int index);
Devices list_devices();

// A limit of the GPU that the worker has selected.
std::uint64_t device_limit(cudaDeviceAttr which);
// Skips the point if that GPU cannot run such a block.
void require_block_fits(const Dimensions& block);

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
  void expect_equal(Region actual, Region expected, Element element, const Allowance& allowed,
                    cudaStream_t stream, Repeats repeats = {}) const {
    if (actual.bytes != 0) queue_compare(actual, expected, element, allowed, findings(), stream, repeats);
  }
  void expect_only(Region region, std::byte value, cudaStream_t stream) const {
    queue_search_for_other_bytes(region, value, findings(), stream);
  }

  // These two are about the checks that have run since reset().
  bool has_failed() const { return *findings().failed != 0; }
  double max_error() const { return value_at<Difference>(total_.region()).max_error; }

 private:
  Findings findings() const {
    return {total_.region().as<Difference>().data(), failed_.region().as<std::uint32_t>().data()};
  }

  Allocation total_{Place::device, sizeof(Difference)};
  Allocation failed_{Place::pinned, sizeof(std::uint32_t)};
};

// The worker's GPU.
class Gpu {
 public:
  explicit Gpu(int index);  // Makes the context.

  int index() const { return index_; }
  int attribute(cudaDeviceAttr which) const;
  unsigned multiprocessors() const {
    return static_cast<unsigned>(attribute(cudaDevAttrMultiProcessorCount));
  }
  double peak_mhz() const { return peak_mhz_; }
  double peak_bytes_per_us() const { return peak_bytes_per_us_; }  // The rate of its memory.
  double l2_bytes() const { return static_cast<double>(l2_filler_.region().bytes); }
  // False after a kernel has faulted, or a plugin has reset the device, selected another or left a capture
  // open.
  bool context_is_intact() const;
  // Queues what makes L2 cold or clean.
  void flush_l2(Cache cache);
  // Queues what leaves L2 as a long run of launches on other buffers would, if those wrote this share of
  // their bytes.
  void churn_l2(double written_share);
  // Queues what leaves this byte in all shared memory, where the next kernel finds it.
  void fill_shared_memory(std::byte value) const;
  // Queues what makes the warps of the next kernel drift apart, so that a missing barrier shows.
  void jostle_warps();
  // Once kernels of two streams have overlapped eight times, the driver adds 0.2 to 0.4 us to each kernel of
  // a graph, for as long as the process lasts. Jostling is such an overlap.
  bool may_slow_graphs() const { return has_timed_other_streams_ || jostlings_ >= 7; }
  void note_other_streams() { has_timed_other_streams_ = true; }

  StreamCheck& stream_check() { return stream_check_; }

 private:
  Region l2_sweeper();

  int index_;
  double peak_mhz_, peak_bytes_per_us_;  // The driver takes a millisecond to tell a clock rate.
  Allocation l2_filler_;                 // Written, for a cold cache.
  Allocation l2_sweeper_;                // It holds only zeros.
  StreamCheck stream_check_;
  unsigned jostlings_ = 0;
  bool has_timed_other_streams_ = false;
};

}  // namespace warpsweep
