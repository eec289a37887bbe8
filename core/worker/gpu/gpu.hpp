#pragma once

#include "model/machine.hpp"
#include "model/outcome.hpp"
#include "worker/gpu/cuda.hpp"
#include "worker/gpu/cuda_error.hpp"
#include "worker/gpu/stream_check.hpp"

namespace warpsweep {

Device describe_device(int index);
Devices list_devices();

// A limit of the GPU that the worker has selected.
std::uint64_t device_limit(cudaDeviceAttr which);
// Skips the point if that GPU cannot run such a block.
void require_block_fits(const Dimensions& block);

// The worker's GPU.
class Gpu {
 public:
  explicit Gpu(int index);  // Makes the context.

  int index() const { return index_; }
  int attribute(cudaDeviceAttr which) const;
  double peak_mhz() const { return attribute(cudaDevAttrClockRate) / 1e3; }
  double l2_bytes() const { return static_cast<double>(l2_filler_.region().bytes); }
  // False after a kernel has faulted, or a plugin has reset the device, selected another or left a capture
  // open.
  bool context_is_intact() const;
  // Queues what puts L2 into this state.
  void prepare_l2(Cache cache);

  StreamCheck& stream_check() { return stream_check_; }

 private:
  int index_;
  Allocation l2_filler_;   // Written, for a cold cache.
  Allocation l2_sweeper_;  // Only read, for a clean one.
  StreamCheck stream_check_;
};

}  // namespace warpsweep
