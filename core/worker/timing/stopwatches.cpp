#include "worker/timing/stopwatches.hpp"

#include <atomic>

namespace warpsweep {
namespace {

constexpr double min_gate_timeout_seconds = 0.01, max_gate_timeout_seconds = 2;

double elapsed_us(const Event& start, const Event& stop) {
  float milliseconds = 0;
  CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
  return 1e3 * milliseconds;
}

}  // namespace

double microseconds_of(const Action& action) {
  const double start = steady_seconds();
  action();
  return (steady_seconds() - start) * 1e6;
}

Reading HostStopwatch::time(const Steps& steps) {
  steps.before();
  const Reading reading{microseconds_of(steps.work)};
  steps.after();
  return reading;
}

Reading UngatedStopwatch::time(const Steps& steps) {
  steps.before();
  CUDA_CHECK(cudaEventRecord(start_.get(), worker_stream()));
  // Work on another stream would not wait for the event, so the host does.
  CUDA_CHECK(cudaEventSynchronize(start_.get()));
  const double host_us = microseconds_of(steps.work);
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaEventRecord(stop_.get(), worker_stream()));
  steps.after();
  CUDA_CHECK(cudaDeviceSynchronize());
  return {elapsed_us(start_, stop_), host_us};
}

GatedStopwatch& GatedStopwatch::rewound() {
  stream = worker_stream();
  timeout_seconds_ = min_gate_timeout_seconds;
  return *this;
}

Reading GatedStopwatch::time(const Steps& steps) {
  // The first attempt may fail because the work is slow to queue, or because the host lost its core.
  for (int attempt = 0; attempt < 2; ++attempt) {
    steps.before();
    close_gate(timeout_seconds_);
    CUDA_CHECK(cudaEventRecord(start_.get(), stream));
    const double host_us = microseconds_of(steps.work);
    CUDA_CHECK(cudaEventRecord(stop_.get(), stream));
    steps.after();
    if (open_gate()) return {elapsed_us(start_, stop_), host_us};
    timeout_seconds_ = std::min(timeout_seconds_ + 2 * host_us / 1e6, max_gate_timeout_seconds);
  }
  timeout_seconds_ = min_gate_timeout_seconds;
  throw GateGaveUp{};
}

bool GatedStopwatch::hold(const Action& work, double seconds) {
  close_gate(2 * (timeout_seconds_ + seconds));
  work();
  sleep_seconds(seconds);
  return open_gate();
}

void GatedStopwatch::close_gate(double timeout_seconds) {
  if (stream != worker_stream()) CUDA_CHECK(cudaStreamSynchronize(worker_stream()));
  queue_gate(flags_.get(), ++ticket_, static_cast<std::uint64_t>(timeout_seconds * 1e9), stream);
}

// Waits for the device. Returns false if the gate had given up already.
bool GatedStopwatch::open_gate() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  flags_.get()->opened = ticket_;
  CUDA_CHECK(cudaDeviceSynchronize());
  return flags_.get()->expired != ticket_;
}

}  // namespace warpsweep
