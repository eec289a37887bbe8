#include "run/device_choice.hpp"

namespace warpsweep {

DeviceChoice::DeviceChoice(const std::string& typed, Worker& worker)
    : typed_(lower(typed)), worker_(&worker) {
  if (contains({"", "cpu", "auto"}, typed_)) return;
  const auto index = parse<std::size_t>(typed_);
  if (!index) throw InputError("--device takes a GPU's number, cpu or auto, not {}", quote(typed_));
  index_ = *index;
}

int DeviceChoice::architecture() {
  return index_ < devices().gpus.size() ? devices().gpus[index_].architecture : 0;
}

std::optional<Target> DeviceChoice::target_for(const Plan& plan) {
  bool needs_gpu = false;
  for (std::size_t i = 0; i < plan.size() && !needs_gpu; ++i) needs_gpu = plan.on_gpu(i);
  if (!needs_gpu) return std::nullopt;

  const Devices& found = devices();
  if (found.gpus.empty())
    throw MachineError(
        "this sweep needs a GPU, and there is none ({}); --device cpu runs the CPU variants instead",
        found.why_none);
  if (index_ >= found.gpus.size())
    throw MachineError("there is no GPU {}: this machine has {}, numbered from 0", index_, found.gpus.size());
  return Target{static_cast<int>(index_), found.gpus[index_], found.driver, found.toolkit};
}

}  // namespace warpsweep
