#include "worker/timing/ceilings.hpp"

#include "worker/gpu/ceiling_kernels.hpp"
#include "worker/gpu/quiet_host.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t mebibyte = 1 << 20;
// Long enough that launch overhead and what L2 holds are a fraction of a percent.
constexpr std::size_t device_bytes = 2048 * mebibyte;
constexpr std::size_t link_bytes = 128 * mebibyte;
constexpr int max_link_measurements = 16, max_device_measurements = 3;

}  // namespace

double min_time_on_device(Traffic traffic, PathRates rates) {
  const double paired = std::min(traffic.read, traffic.written);
  const double nanoseconds = 2 * paired / rates.mixed + (traffic.read - paired) / rates.read +
                             (traffic.written - paired) / rates.write;
  return nanoseconds / 1e3;
}

double min_time_over_link(Traffic traffic, PathRates rates) {
  const double both = traffic.bytes() / rates.mixed;
  return std::max({traffic.read / rates.read, traffic.written / rates.write, both}) / 1e3;
}

std::optional<Element> arithmetic_type(const std::vector<Element>& elements) {
  std::optional<Element> widest;
  for (const Element element : elements) {
    if (!is_floating(element)) continue;
    if (size_of(element) < size_of(Element::f32)) return std::nullopt;
    if (widest != Element::f64) widest = element;
  }
  return widest;
}

PathRates CeilingMeter::device_rates() const {
  return {rates_.at("device_read"), rates_.at("device_write"), rates_.at("device_copy")};
}

// Copy engines win on some hosts, and kernels on others.
PathRates CeilingMeter::link_rates() const {
  PathRates link{std::max(rates_.at("pinned_up"), rates_.at("zero_copy_read")),
                 std::max(rates_.at("pinned_down"), rates_.at("zero_copy_write")),
                 std::max(rates_.at("pinned_both"), rates_.at("zero_copy_both"))};
  link.mixed = std::max({link.read, link.write, link.mixed});
  return link;
}

std::optional<double> CeilingMeter::min_time_us(Traffic on_device, Traffic over_link, double kernel_us) {
  double least = 0;
  try {
    if (on_device.bytes() > 0) {
      if (device_measurements_ == 0) measure_device();
      // Another process may have shared the GPU while it was measured.
      if (min_time_on_device(on_device, device_rates()) > over_ceiling * kernel_us &&
          device_measurements_ < max_device_measurements)
        measure_device();
      least = min_time_on_device(on_device, device_rates());
    }
    if (over_link.bytes() > 0) {
      if (!rates_.contains("zero_copy_both")) measure_link(false);
      // Others share the host's side of the link, so a kernel that beats it shows that it was measured while
      // busy.
      if (min_time_over_link(over_link, link_rates()) > kernel_us &&
          link_measurements_ < max_link_measurements) {
        measure_link(false);
      }
      least = std::max(least, min_time_over_link(over_link, link_rates()));
    }
  } catch (const PointEnded& ended) {
    if (ended.status == Status::skipped) return std::nullopt;
    throw;
  }
  return least > 0 ? std::optional(least) : std::nullopt;
}

double CeilingMeter::gflop_per_s(Element type, double achieved) {
  const char* name = arithmetic_name(type);
  if (!rates_.contains(name) ||
      (achieved > rates_[name] && arithmetic_repeats_++ < max_device_measurements)) {
    const auto work = [&] { return queue_multiply_adds(type, gpu_->multiprocessors(), worker_stream()); };
    record(name, work(), work, true);  // The point before may have left the clock low.
  }
  return rates_.at(name);
}

void CeilingMeter::measure_all() {
  for (const Element type : {Element::f32, Element::f64}) gflop_per_s(type);
  measure_device();
  measure_link(true);
}

void CeilingMeter::measure_device() {
  const std::size_t bytes =
      std::clamp(free_bytes(Place::device) / 3 / mebibyte * mebibyte, 256 * mebibyte, device_bytes);
  const Loan both(2 * bytes);
  const Region all = both.region();
  cudaStream_t stream = worker_stream();
  record("device_write", static_cast<double>(all.bytes), [&] { queue_write(all, stream); });
  record("device_read", static_cast<double>(all.bytes), [&] { queue_read(all, stream); });
  record("device_copy", static_cast<double>(all.bytes),
         [&] { queue_copy(all.first(bytes), all.part(bytes, bytes), stream); });
  ++device_measurements_;
}

void CeilingMeter::measure_link(bool with_pageable) {
  ++link_measurements_;
  const QuietHost quiet;
  const Allocation device(Place::device, 2 * link_bytes), pinned(Place::pinned, 2 * link_bytes);
  const auto up = [&](Region host, cudaStream_t on) {
    CUDA_CHECK(cudaMemcpyAsync(device.region().data, host.data, link_bytes, cudaMemcpyHostToDevice, on));
  };
  const auto down = [&](Region host, cudaStream_t on) {
    CUDA_CHECK(cudaMemcpyAsync(host.data, device.region().data + link_bytes, link_bytes,
                               cudaMemcpyDeviceToHost, on));
  };
  cudaStream_t stream = worker_stream();
  const Region source = pinned.region().first(link_bytes),
               target = pinned.region().part(link_bytes, link_bytes);
  record("pinned_up", link_bytes, [&] { up(source, stream); });
  record("pinned_down", link_bytes, [&] { down(target, stream); });

  const Stream beside = make_stream();
  const Event event = make_event();
  record("pinned_both", 2 * link_bytes, [&] {
    follow(stream, beside.get(), event);
    up(source, stream);
    down(target, beside.get());
    follow(beside.get(), stream, event);
  });
  record("zero_copy_write", 2 * link_bytes, [&] { queue_write(pinned.region(), stream); });
  record("zero_copy_read", 2 * link_bytes, [&] { queue_read(pinned.region(), stream); });
  record("zero_copy_both", 2 * link_bytes, [&] { queue_copy(source, target, stream); });
  // Some hosts move more in all when most of it goes up.
  record("zero_copy_both", 1.5 * link_bytes,
         [&] { queue_fold(source, target.first(link_bytes / 2), stream); });
  if (!with_pageable) return;

  const Allocation pageable(Place::pageable, link_bytes);
  record("pageable_up", link_bytes, [&] { up(pageable.region(), stream); });
  record("pageable_down", link_bytes, [&] { down(pageable.region(), stream); });
}

void CeilingMeter::record(const char* name, double bytes_or_operations, const Action& work,
                          bool watches_clock) {
  work();  // Loads the kernel, which cannot happen behind the gate.
  const double rate =
      bytes_or_operations / 1e3 /
      timers_->series({.samples = 4}, Steps{[&] { gpu_->flush_l2(Cache::cold); }, work}, watches_clock)
          .minimum;
  rates_[name] = std::max(rates_[name], rate);
}

}  // namespace warpsweep
