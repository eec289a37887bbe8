#include "worker/probes/energy.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <stop_token>

#include "model/clock.hpp"

namespace warpsweep {
namespace {

// Three steps of an H100's counter make the window. With only one, the power varies by 3%.
constexpr double warm_up_seconds = 0.2, min_window_seconds = 0.25;
constexpr double counter_patience_seconds = 3;

double total_at(const std::vector<Tally>& tallies, double seconds) {
  const auto after =
      std::ranges::upper_bound(tallies.begin() + 1, tallies.end() - 1, seconds, {}, &Tally::seconds);
  const Tally& before = *(after - 1);
  return std::lerp(before.total, after->total,
                   (seconds - before.seconds) / (after->seconds - before.seconds));
}

}  // namespace

// Some toolkits lack nvml.h, so the four functions that are needed are declared where they are called.
EnergyCounter::EnergyCounter(const std::string& uuid, const std::string& library)
    : nvml_(library,
            "it comes with NVIDIA's driver, and a container gets it with "
            "NVIDIA_DRIVER_CAPABILITIES=compute,utility") {
  check(nvml_.find<int()>("nvmlInit_v2")(), "nvmlInit_v2");
  check(nvml_.find<int(const char*, void**)>("nvmlDeviceGetHandleByUUID")(uuid.c_str(), &device_),
        "nvmlDeviceGetHandleByUUID");
}

double EnergyCounter::millijoules() const {
  unsigned long long count = 0;
  check(nvml_.find<int(void*, unsigned long long*)>("nvmlDeviceGetTotalEnergyConsumption")(device_, &count),
        "nvmlDeviceGetTotalEnergyConsumption");
  return static_cast<double>(count);
}

void EnergyCounter::check(int result, const char* function) const {
  constexpr int success = 0, not_supported = 3, not_found = 6;
  if (result == success) return;
  if (result == not_supported)
    throw ProbeUnavailable(
        "this GPU has no energy counter; use a whole GPU of the Volta generation or later, and not a virtual "
        "one");
  if (result == not_found)
    throw ProbeUnavailable("NVML has no board with this GPU's UUID; use a whole GPU, and not a MIG instance");
  throw ProbeUnavailable(fmt::format("{} failed with \"{}\"; see whether nvidia-smi works here", function,
                                     nvml_.find<const char*(int)>("nvmlErrorString")(result)));
}

// The counter has stepped at some time between two readings, so the middle is the best guess.
void EnergyWindow::add(Tally reading) {
  const std::optional<Tally> before = std::exchange(previous_, reading);
  if (!before || before->total == reading.total) return;
  const Tally step{(before->seconds + reading.seconds) / 2, reading.total};
  if (!first_) {
    first_ = step;
  } else if (step.seconds - first_->seconds >= min_seconds_) {
    last_ = step;
  }
}

LaunchEnergy EnergyWindow::share_among(const std::vector<Tally>& launches) const {
  const Tally first = first_.value(), last = last_.value();
  const double millijoules = last.total - first.total;
  return {millijoules / 1e3 / (last.seconds - first.seconds),
          millijoules / (total_at(launches, last.seconds) - total_at(launches, first.seconds))};
}

LaunchEnergy measure_energy(const std::function<double()>& read_millijoules,
                            const std::function<int()>& run_batch, double launch_seconds) {
  const auto now = [start = std::chrono::steady_clock::now()] { return seconds_since(start); };
  // A long launch may draw more in one phase than in another, so the window is never shorter than it.
  const double window_seconds = std::max(min_window_seconds, launch_seconds);
  std::packaged_task<EnergyWindow(std::stop_token)> watch([&](const std::stop_token& stop) {
    EnergyWindow window(window_seconds);
    sleep_seconds(warm_up_seconds);
    for (int readings = 0; !window.is_complete() && !stop.stop_requested(); ++readings) {
      // The test on `readings` keeps a job that was suspended for a while from getting this error when it
      // resumes.
      if (now() > warm_up_seconds + window_seconds + counter_patience_seconds && readings > 500)
        throw ProbeUnavailable(
            "this GPU's energy counter does not advance; use a whole GPU, and not a virtual one");
      const double millijoules = read_millijoules();
      window.add({now(), millijoules});
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    return window;
  });
  std::future<EnergyWindow> window = watch.get_future();
  const std::jthread watcher(std::move(watch));

  std::vector<Tally> launches{{0, 0}};
  do {
    const double total = launches.back().total + run_batch();
    launches.push_back({now(), total});
  } while (window.wait_for(Seconds(0)) != std::future_status::ready);
  return window.get().share_among(launches);
}

}  // namespace warpsweep
