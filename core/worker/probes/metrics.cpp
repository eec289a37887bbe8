#include <cmath>

#include "model/machine.hpp"
#include "worker/probes/counters.hpp"

namespace warpsweep {
namespace {

const Strings stall_reasons{"long_scoreboard", "short_scoreboard",   "barrier", "lg_throttle",
                            "mio_throttle",    "math_pipe_throttle", "wait",    "not_selected"};

std::string stall_metric(std::string_view reason) {
  return fmt::format("smsp__warps_issue_stalled_{}.sum", reason);
}

// Works out the columns. A missing metric reads as NaN, which spreads to whatever is computed from it.
class CounterFormulas {
 public:
  CounterFormulas(const MetricValues& values, TimedLaunch timed)
      : values_(&values), seconds_(timed.single_us / 1e6), idle_hertz_(timed.sm_mhz * 1e6) {}

  double operator[](std::string_view metric) const {
    const auto found = values_->find(metric);
    return found == values_->end() ? NAN : found->second;
  }

  // Adds up the loads and the stores of L1's counter, such as "sectors", for "global" or "local" memory.
  double accesses(const char* counter, const char* space) const {
    const auto of = [&](const char* operation) {
      return (*this)[fmt::format("l1tex__t_{}_pipe_lsu_mem_{}_op_{}.sum", counter, space, operation)];
    };
    return of("ld") + of("st");
  }

  // The profiler's range also holds the idle time before and after the launch, which would dilute a share of
  // the elapsed cycles. So a share of the unit's active cycles is spread over the launch's own cycles.
  double over_launch(std::string_view metric, std::string_view unit) const {
    const double cycles =
        unit == "sm" ? sm_cycles() : seconds_ * (*this)["lts__cycles_elapsed.avg.per_second"];
    return (*this)[fmt::format("{}.avg.pct_of_peak_sustained_active", metric)] *
           std::min((*this)[fmt::format("{}__cycles_active.avg", unit)] / cycles, 1.0);
  }

  double dram_pct() const {
    const double peak =
        (*this)["dram__bytes.sum.peak_sustained"] * (*this)["dram__cycles_elapsed.avg.per_second"];
    return 100 * (*this)["dram__bytes.sum"] / (peak * seconds_);
  }

  // In each cycle a resident warp either issues or is stalled for one reason. So the cycles that are left
  // over belong to the rarer reasons, which are not read.
  std::string top_stall() const {
    double left_over = (*this)["smsp__warps_active.sum"] - (*this)["smsp__inst_executed.sum"], most = 0;
    std::string top;
    for (const std::string& reason : stall_reasons) {
      const double cycles = (*this)[stall_metric(reason)];
      left_over -= cycles;
      if (cycles > most) std::tie(most, top) = std::tie(cycles, reason);
    }
    return left_over > most ? "other" : top;
  }

 private:
  // A heavy kernel lowers the SMs' clock while it runs, so its cycles are those of the range without those of
  // the idle time. They are counted in the GPCs, since the SMs' own counter misses some 50 us of a range.
  double sm_cycles() const {
    const double in_range = (*this)["gpc__cycles_elapsed.avg"];
    const double mean_hertz = (*this)["gpc__cycles_elapsed.avg.per_second"];
    const double idle_seconds = in_range / mean_hertz - seconds_;
    return std::max(in_range - idle_seconds * std::max(mean_hertz, idle_hertz_), 1.0);
  }

  const MetricValues* values_;
  double seconds_, idle_hertz_;
};

}  // namespace

const Strings& usual_metrics() {
  static const Strings all = [] {
    Strings names{"dram__bytes.sum",
                  "dram__bytes.sum.peak_sustained",
                  "dram__cycles_elapsed.avg.per_second",
                  "sm__cycles_active.avg",
                  "gpc__cycles_elapsed.avg",
                  "gpc__cycles_elapsed.avg.per_second",
                  "lts__cycles_active.avg",
                  "lts__cycles_elapsed.avg.per_second",
                  "sm__throughput.avg.pct_of_peak_sustained_active",
                  "l1tex__throughput.avg.pct_of_peak_sustained_active",
                  "lts__throughput.avg.pct_of_peak_sustained_active",
                  "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active",
                  "sm__warps_active.avg.pct_of_peak_sustained_active",
                  "lts__t_sector_hit_rate.pct",
                  "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum",
                  "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum",
                  "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
                  "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
                  "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
                  "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
                  "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum",
                  "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum",
                  "smsp__inst_executed.sum",
                  "smsp__thread_inst_executed_pred_on.sum",
                  "smsp__warps_active.sum"};
    append(names, each_of(stall_reasons, stall_metric));
    return names;
  }();
  return all;
}

void add_counter_columns(Outcome& outcome, const MetricValues& values, const Strings& named,
                         TimedLaunch timed) {
  const CounterFormulas of(values, timed);
  const auto set = [&](ResultColumn column, double value) {
    if (std::isfinite(value)) outcome.set(column, value);
    return value;
  };
  set("dram_bytes", of["dram__bytes.sum"]);
  // Each L1 belongs to one SM, and is active with it.
  const double memory_pct = std::fmax(set("dram_pct", of.dram_pct()),
                                      std::fmax(set("l2_pct", of.over_launch("lts__throughput", "lts")),
                                                set("l1_pct", of.over_launch("l1tex__throughput", "sm"))));
  const double sm_pct = set("sm_pct", of.over_launch("sm__throughput", "sm"));
  set("tensor_pct", of.over_launch("sm__pipe_tensor_cycles_active", "sm"));
  set("l2_hit_pct", of["lts__t_sector_hit_rate.pct"]);
  set("active_warps_pct", of["sm__warps_active.avg.pct_of_peak_sustained_active"]);
  const double instructions = set("instructions", of["smsp__inst_executed.sum"]);
  set("threads_per_instruction", of["smsp__thread_inst_executed_pred_on.sum"] / instructions);
  const double sectors = set("global_sectors", of.accesses("sectors", "global"));
  set("sectors_per_request", sectors / of.accesses("requests", "global"));
  set("local_sectors", of.accesses("sectors", "local"));
  set("shared_wavefronts", of["l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"]);
  set("bank_conflicts", of["l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"]);
  outcome.set("top_stall", of.top_stall());
  if (const double busiest = std::fmax(memory_pct, sm_pct); std::isfinite(busiest))
    outcome.set("limiter", std::string(busiest < limiting_pct ? "latency"
                                       : sm_pct > memory_pct  ? "compute"
                                                              : "memory"));
  for (const std::string& metric : named) {
    if (std::isfinite(of[metric]))
      outcome.cells[counter_prefix.add_to(metric)] = fmt::format("{:.12g}", of[metric]);
  }
}

}  // namespace warpsweep
