#include "model/limiter.hpp"
#include "worker/probes/counters.hpp"

namespace warpsweep {
namespace {

const Strings stall_reasons{"long_scoreboard", "short_scoreboard",   "barrier", "lg_throttle", "mio_throttle",
                            "tex_throttle",    "math_pipe_throttle", "wait",    "not_selected"};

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

  // L1's count of "requests" or "sectors", in "global" or "local" memory, for an operation such as "ld".
  double in_l1(const char* counter, const char* space, const char* operation) const {
    return (*this)[fmt::format("l1tex__t_{}_pipe_lsu_mem_{}_op_{}.sum", counter, space, operation)];
  }
  double accesses(const char* counter, const char* space) const {
    return in_l1(counter, space, "ld") + in_l1(counter, space, "st");
  }

  // The cycles in which L1 writes to registers. An asynchronous copy, which Turing lacks, passes the
  // registers by, and counts as a load of four words.
  double cycles_per_load() const {
    const double cycles = (*this)["l1tex__lsu_writeback_active.sum"] -
                          (*this)["l1tex__lsu_writeback_active_mem_shared.sum"] +
                          4 * std::fmax((*this)["smsp__inst_executed_op_ldgsts.sum"], 0);
    if (in_l1("requests", "global", "ld") == 0) return NAN;
    return cycles / (in_l1("requests", "global", "ld") + in_l1("requests", "local", "ld") +
                     in_l1("requests", "global", "atom"));
  }

  // The profiler's range also holds the idle time before and after the launch, which would dilute a share of
  // the elapsed cycles. So a share of the unit's active cycles is spread over the launch's own cycles.
  double over_launch(std::string_view metric, std::string_view unit) const {
    return (*this)[fmt::format("{}.avg.pct_of_peak_sustained_active", metric)] * active_share(unit);
  }
  double active_share(std::string_view unit) const {
    const double cycles = unit == "sm" ? sm_cycles() : l2_cycles();
    return std::min((*this)[fmt::format("{}__cycles_active.avg", unit)] / cycles, 1.0);
  }

  // Atomics on one address all go to one slice of L2, so the mean over the slices would hide them.
  double atomic_pct() const {
    return 100 * (*this)["lts__d_atomic_input_cycles_active.max"] /
           ((*this)["lts__d_atomic_input_cycles_active.avg.peak_sustained"] * l2_cycles());
  }

  double dram_pct() const {
    const double peak =
        (*this)["dram__bytes.sum.peak_sustained"] * (*this)["dram__cycles_elapsed.avg.per_second"];
    return 100 * (*this)["dram__bytes.sum"] / (peak * seconds_);
  }

  // In each cycle a resident warp either issues or is stalled for one reason. So the cycles that are left
  // over belong to the rarer reasons, which are not read.
  std::pair<std::string, double> top_stall() const {
    const double resident = (*this)["smsp__warps_active.sum"];
    double left_over = resident - (*this)["smsp__inst_executed.sum"], most = 0;
    std::string top;
    for (const std::string& reason : stall_reasons) {
      const double cycles = (*this)[stall_metric(reason)];
      left_over -= cycles;
      if (cycles > most) std::tie(most, top) = std::tie(cycles, reason);
    }
    return {left_over > most ? "other" : top, 100 * std::max(most, left_over) / resident};
  }

 private:
  double l2_cycles() const { return seconds_ * (*this)["lts__cycles_elapsed.avg.per_second"]; }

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

// Both return the value, and leave the cell of one that is not finite empty.
double put(Outcome& outcome, ResultColumn column, double value) {
  if (std::isfinite(value)) outcome.set(column, value);
  return value;
}

// The two sides of a share are often of different launches, so it can come out too large.
double put_share(Outcome& outcome, ResultColumn column, double pct) {
  return put(outcome, column, std::isfinite(pct) ? std::min(pct, 100.0) : NAN);
}

void add_unit_columns(Outcome& outcome, const CounterFormulas& of) {
  const double dram_pct = put_share(outcome, "dram_pct", of.dram_pct());
  double memory_pct = dram_pct;
  // Each L1 belongs to one SM, and is active with it.
  for (const double pct : {put_share(outcome, "l2_pct", of.over_launch("lts__throughput", "lts")),
                           put_share(outcome, "l1_pct", of.over_launch("l1tex__throughput", "sm")),
                           put_share(outcome, "atomic_pct", of.atomic_pct())})
    memory_pct = std::fmax(memory_pct, pct);
  const double sm_pct = put_share(outcome, "sm_pct", of.over_launch("sm__throughput", "sm"));
  put_share(outcome, "issue_pct", of.over_launch("sm__issue_active", "sm"));
  put_share(outcome, "tensor_pct", of.over_launch("sm__pipe_tensor_cycles_active", "sm"));
  put_share(outcome, "fp64_pct", of.over_launch("sm__pipe_fp64_cycles_active", "sm"));
  put_share(outcome, "special_pct", of.over_launch("sm__inst_executed_pipe_xu", "sm"));

  if (std::isfinite(std::fmax(memory_pct, sm_pct)))
    outcome.set("limiter", name_of(limiter_of(memory_pct, sm_pct, dram_pct)));
}

void add_warp_columns(Outcome& outcome, const CounterFormulas& of) {
  put_share(outcome, "sm_active_pct", 100 * of.active_share("sm"));
  put_share(outcome, "active_warps_pct", of["sm__warps_active.avg.pct_of_peak_sustained_active"]);
  const double instructions = put(outcome, "instructions", of["smsp__inst_executed.sum"]);
  put(outcome, "threads_per_instruction", of["smsp__thread_inst_executed_pred_on.sum"] / instructions);
  const auto [stall, stall_pct] = of.top_stall();
  outcome.set("top_stall", stall);
  put_share(outcome, "top_stall_pct", stall_pct);
}

void add_access_columns(Outcome& outcome, const CounterFormulas& of) {
  put(outcome, "dram_bytes", of["dram__bytes.sum"]);
  put_share(outcome, "l1_hit_pct", of["l1tex__t_sector_hit_rate.pct"]);
  put_share(outcome, "l2_hit_pct", of["lts__t_sector_hit_rate.pct"]);
  const double sectors = put(outcome, "global_sectors", of.accesses("sectors", "global"));
  put(outcome, "sectors_per_request", sectors / of.accesses("requests", "global"));
  const double loads = put(outcome, "global_loads", of.in_l1("requests", "global", "ld"));
  put(outcome, "sectors_per_load", of.in_l1("sectors", "global", "ld") / loads);
  put(outcome, "cycles_per_load", of.cycles_per_load());
  const double stores = put(outcome, "global_stores", of.in_l1("requests", "global", "st"));
  put(outcome, "sectors_per_store", of.in_l1("sectors", "global", "st") / stores);
  put(outcome, "global_atomics",
      of.in_l1("requests", "global", "atom") + of.in_l1("requests", "global", "red"));
  put(outcome, "local_sectors", of.accesses("sectors", "local"));
  put(outcome, "shared_wavefronts", of["l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"]);
  put(outcome, "atomic_wavefronts", of["l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom.sum"]);
  put(outcome, "bank_conflicts", of["l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"]);
}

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
                  "sm__issue_active.avg.pct_of_peak_sustained_active",
                  "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active",
                  "sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_active",
                  "lts__d_atomic_input_cycles_active.max",
                  "lts__d_atomic_input_cycles_active.avg.peak_sustained",
                  "lts__t_sector_hit_rate.pct",
                  "l1tex__t_sector_hit_rate.pct",
                  "l1tex__lsu_writeback_active.sum",
                  "l1tex__lsu_writeback_active_mem_shared.sum",
                  "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum",
                  "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum",
                  "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom.sum",
                  "l1tex__t_requests_pipe_lsu_mem_global_op_atom.sum",
                  "l1tex__t_requests_pipe_lsu_mem_global_op_red.sum",
                  "l1tex__t_requests_pipe_lsu_mem_local_op_ld.sum",
                  "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
                  "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
                  "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
                  "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
                  "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum",
                  "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum",
                  "smsp__inst_executed.sum",
                  "smsp__inst_executed_op_ldgsts.sum",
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
  add_unit_columns(outcome, of);
  add_warp_columns(outcome, of);
  add_access_columns(outcome, of);
  for (const std::string& metric : named) {
    if (std::isfinite(of[metric]))
      outcome.cells[counter_prefix.add_to(metric)] = fmt::format("{:.12g}", of[metric]);
  }
}

}  // namespace warpsweep
