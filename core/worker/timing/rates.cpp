#include "worker/timing/rates.hpp"

namespace warpsweep {
namespace {

struct JobTraffic {
  Traffic on_device, on_host;

  double bytes() const { return on_device.read + on_device.written + on_host.read + on_host.written; }
};

JobTraffic traffic_of(const Problem& problem, const std::vector<Region>& used) {
  JobTraffic all;
  for (std::size_t i = 0; i < used.size(); ++i) {
    const warpsweep_array& array = problem.arrays()[i];
    const auto once = static_cast<double>(used[i].bytes);
    Traffic& traffic = used[i].on_device() ? all.on_device : all.on_host;
    if (is_read(problem.role(i))) traffic.read += array.bytes_read < 0 ? once : array.bytes_read;
    if (is_written(problem.role(i))) traffic.written += array.bytes_written < 0 ? once : array.bytes_written;
  }
  return all;
}

void add_compute_share(Outcome& outcome, const Problem& problem, double gflop_per_s, CeilingMeter& ceilings) {
  std::vector<Element> elements;
  for (std::size_t i = 0; i < problem.buffers().size(); ++i) {
    if (problem.role(i) != Role::absent) elements.push_back(problem.buffers()[i].element);
  }
  const std::optional<Element> type = arithmetic_type(elements);
  if (!type) return;
  const double share = gflop_per_s / ceilings.gflop_per_s(*type, gflop_per_s);
  if (share > over_ceiling) return;  // It computes in some other way, such as on tensor cores.
  outcome.set("compute_pct", 100 * share);
  outcome.set("compute_type", std::string(arithmetic_name(*type)));
}

}  // namespace

void add_rates(Outcome& outcome, const Problem& problem, const std::vector<Region>& used, double kernel_us) {
  const double bytes = traffic_of(problem, used).bytes();
  if (bytes > 0) outcome.set("gb_per_s", bytes / kernel_us / 1e3);
  if (problem.items() > 0) outcome.set("items_per_s", problem.items() / kernel_us * 1e6);
  if (problem.operations() > 0) outcome.set("gflop_per_s", problem.operations() / kernel_us / 1e3);
}

void add_shares_of_ceilings(Outcome& outcome, const Problem& problem, const std::vector<Region>& used,
                            double kernel_us, Cache cache, CeilingMeter& ceilings, double l2_bytes) {
  if (problem.operations() > 0)
    add_compute_share(outcome, problem, problem.operations() / kernel_us / 1e3, ceilings);

  const JobTraffic traffic = traffic_of(problem, used);
  const double bytes = traffic.bytes();
  const bool is_large = bytes > 2 * l2_bytes;
  if (cache == Cache::warm && !is_large) return;
  // Unless L2 starts full of dirty lines, up to one L2's worth of the job's bytes may never reach device
  // memory during the launch.
  const double share_moved = is_large && cache != Cache::cold ? 1 - l2_bytes / bytes : 1;
  const auto min_time = ceilings.min_time_us(traffic.on_device, traffic.on_host, kernel_us / share_moved);
  if (!min_time) return;
  if (cache != Cache::warm) outcome.set("ceiling_pct", 100 * *min_time / kernel_us);
  if (is_large && *min_time * share_moved > over_ceiling * kernel_us) {
    outcome.add_caveat(Caveat::over_ceiling,
                       fmt::format("the rate is {:.0f}% of the measured peak bandwidth, so the kernel cannot "
                                   "be reading and writing all of the job's {}",
                                   100 * *min_time / kernel_us, format_bytes(bytes)));
  }
}

}  // namespace warpsweep
