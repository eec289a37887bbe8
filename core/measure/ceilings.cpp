#include "measure/ceilings.hpp"

#include <algorithm>

#include "measure/kernels.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t mebibyte = 1 << 20;
// Long enough that launch overhead and what L2 holds are a fraction of a percent.
constexpr std::size_t device_bytes = 2048 * mebibyte;
constexpr std::size_t link_bytes = 64 * mebibyte;
constexpr Settings briefly{.samples = 3};

}  // namespace

double least_microseconds(Traffic traffic, PathRates rates) {
  const double paired = std::min(traffic.read, traffic.written);
  const double nanoseconds = 2 * paired / rates.mixed + (traffic.read - paired) / rates.read +
                             (traffic.written - paired) / rates.write;
  return nanoseconds / 1e3;
}

std::optional<double> CeilingMeter::least_us(Traffic on_device, Traffic over_link) {
  double least = 0;
  try {
    if (on_device.read + on_device.written > 0) {
      if (!rates_.contains("device_copy")) measure_device();
      least = least_microseconds(on_device,
                                 {rates_["device_read"], rates_["device_write"], rates_["device_copy"]});
    }
    if (over_link.read + over_link.written > 0) {
      if (!rates_.contains("pinned_both")) measure_link(false);
      const PathRates link{rates_["pinned_up"], rates_["pinned_down"], rates_["pinned_both"]};
      least = std::max(least, least_microseconds(over_link, link));
    }
  } catch (const PointEnded& ended) {
    if (ended.status == Status::skipped) return std::nullopt;
    throw;
  }
  return least > 0 ? std::optional(least) : std::nullopt;
}

void CeilingMeter::measure_all() {
  measure_device();
  measure_link(true);
}

void CeilingMeter::measure_device() {
  const std::size_t bytes =
      std::clamp(free_bytes(Place::device) / 3 / mebibyte * mebibyte, 256 * mebibyte, device_bytes);
  const Allocation both(Place::device, 2 * bytes);
  const Region all = both.region();
  cudaStream_t stream = gpu_->stream();
  record("device_write", static_cast<double>(all.bytes), [&] { queue_write(all, stream); });
  record("device_read", static_cast<double>(all.bytes), [&] { queue_read(all, stream); });
  record("device_copy", static_cast<double>(all.bytes),
         [&] { queue_copy(all.first(bytes), all.part(bytes, bytes), stream); });
}

void CeilingMeter::measure_link(bool every_path) {
  const Allocation device(Place::device, 2 * link_bytes);
  const Allocation pinned(Place::pinned, 2 * link_bytes);
  const auto up = [&](Region host, cudaStream_t on) {
    check(cudaMemcpyAsync(device.region().data, host.data, link_bytes, cudaMemcpyHostToDevice, on));
  };
  const auto down = [&](Region host, cudaStream_t on) {
    check(cudaMemcpyAsync(host.data, device.region().data + link_bytes, link_bytes, cudaMemcpyDeviceToHost,
                          on));
  };
  cudaStream_t stream = gpu_->stream();
  const Region source = pinned.region().first(link_bytes);
  const Region target = pinned.region().part(link_bytes, link_bytes);
  record("pinned_up", link_bytes, [&] { up(source, stream); });
  record("pinned_down", link_bytes, [&] { down(target, stream); });

  const Stream beside = make_stream();
  const Event event = make_event();
  const auto follow = [&](cudaStream_t leader, cudaStream_t follower) {
    check(cudaEventRecord(event.get(), leader));
    check(cudaStreamWaitEvent(follower, event.get()));
  };
  record("pinned_both", 2 * link_bytes, [&] {
    follow(stream, beside.get());
    up(source, stream);
    down(target, beside.get());
    follow(beside.get(), stream);
  });
  if (!every_path) return;

  const Allocation pageable(Place::pageable, link_bytes);
  record("pageable_up", link_bytes, [&] { up(pageable.region(), stream); });
  record("pageable_down", link_bytes, [&] { down(pageable.region(), stream); });
  record("zero_copy_write", 2 * link_bytes, [&] { queue_write(pinned.region(), stream); });
  record("zero_copy_read", 2 * link_bytes, [&] { queue_read(pinned.region(), stream); });
}

void CeilingMeter::record(const char* name, double bytes, const Gpu::Action& work) {
  work();  // Loads the kernel, which cannot happen behind the gate.
  rates_[name] = bytes / 1e3 / gpu_->time_series(briefly, [&] { gpu_->flush_l2(); }, work).minimum;
}

}  // namespace warpsweep
