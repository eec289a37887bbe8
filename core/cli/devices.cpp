#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "run/worker.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

void print_gpus(const Devices& devices) {
  std::vector<Strings> lines{
      {"GPU", "name", "architecture", "multiprocessors", "MHz", "memory", "L2", "UUID"}};
  for (const Device& gpu : devices.gpus) {
    lines.push_back({std::to_string(lines.size() - 1), gpu.name, fmt::format("sm_{}", gpu.architecture),
                     std::to_string(gpu.multiprocessors), std::to_string(gpu.peak_mhz),
                     format_bytes(static_cast<double>(gpu.memory_bytes)),
                     format_bytes(static_cast<double>(gpu.l2_bytes)), gpu.uuid});
  }
  print_list(lines, {"GPU"});
  print("driver: {}\n", devices.driver);
}

void print_ceilings(Worker& worker, int gpu) {
  const Ceilings ceilings = worker.ask_for<Ceilings>(CeilingsRequest{gpu});
  worker.replace();  // A worker uses one GPU.
  for (const bool arithmetic : {false, true}) {
    std::vector<Strings> lines{{fmt::format("ceilings of GPU {}", gpu), arithmetic ? "GFLOP/s" : "GB/s"}};
    for (const auto& [name, rate] : ceilings_of_kind(ceilings, arithmetic))
      lines.push_back({name, fmt::format("{:.1f}", rate)});
    print("\n");
    print_table(lines);
  }
}

}  // namespace

ExitStatus devices_command(const Strings& words) {
  bool ceilings = false;
  Options options("warpsweep devices [--ceilings]", "Lists the GPUs.");
  options.flag("ceilings", ceilings, "measure each one's memory, PCIe, FP32 and FP64 rates");
  options.parse(words, 0, 0);

  Worker worker(relay);
  const Devices devices = worker.ask_for<Devices>(DevicesRequest{});
  if (devices.gpus.empty() && ceilings)
    throw MachineError("there is no GPU to measure ({})", devices.why_none);
  if (devices.gpus.empty()) {
    print("no GPU ({})\n", devices.why_none);
  } else {
    print_gpus(devices);
  }
  print("cpu: {}, {}\n", cpu_model(), counted(usable_cores(), "core"));
  for (int gpu = 0; ceilings && gpu < std::ssize(devices.gpus); ++gpu) print_ceilings(worker, gpu);
  return ExitStatus::fine;
}

}  // namespace warpsweep
