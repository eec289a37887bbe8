#include "run/device_choice.hpp"

#include "system/signals.hpp"

namespace warpsweep {

DeviceChoice::DeviceChoice(const std::string& typed, Worker& worker)
    : typed_(lower(typed)), worker_(&worker) {
  if (contains({"", "cpu", "auto"}, typed_)) return;
  const auto index = parse<std::size_t>(typed_);
  if (!index) throw InputError("--device takes a GPU's number, cpu or auto, not {}", quote(typed_));
  index_ = *index;
}

const Devices& DeviceChoice::devices() {
  if (devices_) return *devices_;
  for (int attempts = 1;; ++attempts) {
    auto found = worker_->ask_for<Devices>(DevicesRequest{});
    if (!await_recovery(found.may_pass, attempts)) return devices_.emplace(std::move(found));
    worker_->replace();  // The CUDA runtime does not try to start twice.
  }
}

Device DeviceChoice::gpu() { return index_ < devices().gpus.size() ? devices().gpus[index_] : Device(); }

std::optional<Target> DeviceChoice::target_for(const Plan& plan) {
  if (!plan.needs_gpu()) return std::nullopt;

  const Devices& found = devices();
  if (found.gpus.empty()) {
    const bool has_cpu_variant = std::ranges::any_of(plan.sweeps, [](const Sweep& sweep) {
      return !std::ranges::all_of(sweep.plugin.variants, &Variant::on_gpu);
    });
    throw MachineError("this sweep needs a GPU, and there is none ({}){}", found.why_none,
                       has_cpu_variant ? "; --device cpu runs the CPU variants instead" : "");
  }
  if (index_ >= found.gpus.size())
    throw MachineError("there is no GPU {}: this machine has {}, numbered from 0", index_, found.gpus.size());
  return Target{static_cast<int>(index_), found.gpus[index_], found.driver, found.toolkit};
}

std::optional<std::chrono::seconds> time_to_recover(bool may_pass, int attempts) {
  constexpr int max_waits = 6;  // About a minute in all.
  if (!may_pass || attempts > max_waits) return std::nullopt;
  return std::chrono::seconds(1 << (attempts - 1));
}

bool await_recovery(bool may_pass, int attempts) {
  const auto pause = time_to_recover(may_pass, attempts);
  if (!pause) return false;
  for (const auto end = std::chrono::steady_clock::now() + *pause; std::chrono::steady_clock::now() < end;) {
    throw_if_stopped();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

}  // namespace warpsweep
