// Timing on the GPU, behind a gate. Two events round a launch also measure how long the host took to queue
// it, which for a short kernel is most of the time. So a small kernel, the gate, first holds the stream. The
// host queues the start event, the work and the stop event behind it, and only then opens the gate through a
// flag in pinned memory. The hazard is deadlock: work that synchronises, loads a module or fills the launch
// queue waits for the gate, which waits for the host. The gate therefore gives up after 10 ms and says so,
// and such work is timed without it.
#pragma once

#include <cstdint>
#include <functional>

#include "measure/cuda.hpp"
#include "measure/memory.hpp"
#include "measure/series.hpp"
#include "model/error.hpp"
#include "model/machine.hpp"
#include "model/outcome.hpp"

namespace warpsweep {

struct GateFlags;

// A CUDA call of warpsweep's own has failed. That is the machine's fault, unless Harness finds that the
// plugin has broken the context.
struct CudaError : MachineError {
  CudaError(const char* call, const char* file, int line, const std::string& error)
      : MachineError("{} failed at {}:{} with {}", call, file, line, error), cause(error) {}

  std::string cause;  // The error alone, without the call that met it.
};

Devices list_devices();

// Thrown when work cannot be queued behind the gate: it synchronises, fills the launch queue, or blocks.
struct GateGaveUp {};

// The worker's GPU, and the means to time work on its stream.
class Gpu {
 public:
  using Action = std::function<void()>;

  explicit Gpu(int index);  // Makes the context, and brings the clocks up.

  cudaStream_t stream() const { return stream_; }
  int attribute(cudaDeviceAttr which) const;
  double peak_mhz() const { return peak_mhz_; }
  // False after a kernel has faulted, or a plugin has reset the device, selected another or left a capture
  // open.
  bool context_is_intact() const;
  double clock_mhz();
  void flush_l2();

  // Runs `prepare`, then times `work` in microseconds. A gate kernel holds the stream until all of the work
  // is queued, which keeps the host's launch latency out of the time.
  double time_gated(const Action& prepare, const Action& work);
  // The same without the gate. The time runs until the whole device is idle, so no work can escape it.
  double time_ungated(const Action& prepare, const Action& work);
  // A series of either kind: gated, unless the gate gives up.
  Timing time_series(const Settings& settings, const Action& prepare, const Action& work);

 private:
  GateFlags* flags() const;
  double read_clock(std::uint64_t duration_ns);
  double elapsed_us();

  int index_;
  cudaStream_t stream_;
  Event start_, stop_;
  Allocation flags_, l2_filler_;
  std::uint64_t ticket_ = 0;
  double peak_mhz_ = 0;
};

}  // namespace warpsweep
