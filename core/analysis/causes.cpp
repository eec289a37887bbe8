#include "analysis/causes.hpp"

#include <cmath>

#include "model/machine.hpp"

namespace warpsweep {
namespace {

Rivals winner_and_rival(const Contest& contest) {
  Rivals others;
  for (const Rank& each : contest.ranks) {
    if (each.row != contest.winner && memory_mode(*each.row) == memory_mode(*contest.winner))
      others.push_back(each.row);
  }
  if (others.empty()) return {contest.winner};
  // More chunks lengthen the kernel time, which would hide what the kernels themselves do differently.
  const auto is_cut_otherwise = [&](const Row* row) {
    return (*row)[chunks_column] != (*contest.winner)[chunks_column];
  };
  if (!std::ranges::all_of(others, is_cut_otherwise)) std::erase_if(others, is_cut_otherwise);
  const auto baseline =
      std::ranges::find(others, "baseline", [](const Row* row) { return (*row)["variant"]; });
  const bool is_contrast = baseline != others.end() && (*contest.winner)["variant"] != "baseline";
  return {contest.winner, is_contrast ? *baseline : others[others.size() / 2]};
}

// An empty cell reads as NaN, so that no rule holds that needs it.
double figure(const Row& row, std::string_view column) { return row.number(column).value_or(NAN); }

std::string_view meaning_of_stall(std::string_view reason) {
  static const Cells meanings{
      {"long_scoreboard", "wait for loads from global or local memory"},
      {"short_scoreboard", "wait for shared memory or for special functions"},
      {"barrier", "wait for each other at barriers"},
      {"lg_throttle", "wait for room in the queue of global and local accesses"},
      {"mio_throttle", "wait for room in the queue of shared-memory and special instructions"},
      {"math_pipe_throttle", "wait for a busy arithmetic pipeline"},
      {"wait", "wait for the result of the instruction before"},
      {"not_selected", "are ready, and wait for their turn"}};
  return cell(meanings, reason);
}

// The share of its peak and the name of the busiest level of memory.
std::pair<double, std::string_view> busiest_memory(const Row& row) {
  const auto share = [&](ColumnName column) { return row.number(column).value_or(0); };
  return std::max<std::pair<double, std::string_view>>({{share("dram_pct"), "DRAM"},
                                                        {share("l2_pct"), "the L2 cache"},
                                                        {share("l1_pct"), "L1, with shared memory,"}});
}

// The two rows, with one method for each cause. A method gives its evidence, or nothing if it does not hold.
class Contrast {
 public:
  Contrast(const Row& slower, const Row& faster) : slower_(&slower), faster_(&faster) {}

  std::string spills() const {
    const bool matters =
        has_counters(*slower_) && has_counters(*faster_)
            ? exceeds("local_sectors", 1.5) && slow("local_sectors") > 0.1 * slow("global_sectors")
            : exceeds("local_bytes", 1.5);
    if (!matters) return "";
    const std::string measured =
        std::isnan(slow("local_bytes") + fast("local_bytes"))
            ? fmt::format("It accesses {} sectors of local memory", against("local_sectors", "{:.3g}"))
            : fmt::format("Its threads keep {} bytes in local memory", against("local_bytes"));
    return measured + ". Local memory holds spilled registers, and arrays that are indexed at run time.";
  }

  // Wider loads also touch more sectors with each request, but no more in all.
  std::string uncoalesced_access() const {
    if (!exceeds("sectors_per_request", 1.5) || !exceeds("global_sectors", 1.5)) return "";
    return fmt::format(
        "A warp's request to global memory touches {} sectors of 32 bytes. Let neighbouring threads access "
        "neighbouring addresses.",
        against("sectors_per_request", "{:.1f}"));
  }

  std::string bank_conflicts() const {
    const double share = slow("bank_conflicts") / slow("shared_wavefronts");
    const bool matters = share > 0.2 && slow("bank_conflicts") > 0.02 * slow("instructions");
    if (!matters || !exceeds("bank_conflicts", 2)) return "";
    return fmt::format(
        "It has {} conflicts, which are {:.0f}% of its passes through shared memory. Pad or swizzle the "
        "shared array.",
        against("bank_conflicts", "{:.3g}"), 100 * share);
  }

  std::string too_few_blocks() const {
    const bool holds = slow("waves") < 1 / 1.5 && fast("waves") > 1.5 * slow("waves") && is_idle();
    if (!holds) return "";
    return fmt::format("Its grid makes {} waves, and one wave fills the GPU.", against("waves", "{:.3g}"));
  }

  std::string divergence() const {
    if (!(slow("threads_per_instruction") < 0.8 * fast("threads_per_instruction"))) return "";
    return fmt::format("Of a warp's 32 threads, {} take part in an instruction.",
                       against("threads_per_instruction", "{:.1f}"));
  }

  std::string no_tensor_cores() const {
    if (!(slow("tensor_pct") < 1 && fast("tensor_pct") >= 5)) return "";
    return fmt::format("It does not use the tensor cores, which the faster kernel keeps {:.0f}% busy.",
                       fast("tensor_pct"));
  }

  // The SMs' busy time also grows where the same number of instructions goes to a slower pipeline.
  std::string arithmetic() const {
    const auto busy_us = [](const Row& row) {
      return figure(row, "sm_pct") * single_estimate_of(row).value_or(Estimate{NAN}).median;
    };
    const double busier = busy_us(*slower_) / busy_us(*faster_);
    if ((*slower_)["limiter"] == "memory" ||
        !(busier > 1.1 && slow("sm_pct") > 0.5 * fast("sm_pct") && slow("sm_pct") > 30))
      return "";
    if (exceeds("instructions", 1.1))
      return fmt::format("It executes {:.2f} times as many instructions.",
                         slow("instructions") / fast("instructions"));
    return fmt::format(
        "It executes hardly more instructions, but they keep the SMs busy {:.2f} times as long, as double "
        "precision and special functions do.",
        busier);
  }

  std::string memory_traffic() const {
    if (exceeds("dram_bytes", 1.1) && slow("dram_pct") > limiting_pct / 2)
      return fmt::format("It moves {} through DRAM, against {}.", format_bytes(slow("dram_bytes")),
                         format_bytes(fast("dram_bytes")));
    if ((*slower_)["limiter"] != "memory") return "";
    const auto accesses = [](const Row& row) {
      return figure(row, "global_sectors") + figure(row, "shared_wavefronts");
    };
    const double ratio = accesses(*slower_) / accesses(*faster_);
    return ratio > 1.1 ? fmt::format("It accesses the caches and shared memory {:.2f} times as often.", ratio)
                       : "";
  }

  std::string low_occupancy() const {
    if ((*slower_)["limiter"] != "latency" || !(fast("active_warps_pct") > 1.5 * slow("active_warps_pct")))
      return "";
    return fmt::format("It keeps {} of an SM's warps resident, which is too few to hide their waits.",
                       against("active_warps_pct", "{:.0f}%"));
  }

 private:
  double slow(std::string_view column) const { return figure(*slower_, column); }
  double fast(std::string_view column) const { return figure(*faster_, column); }
  bool exceeds(std::string_view column, double factor) const { return slow(column) > factor * fast(column); }
  // More blocks would not help a row that keeps some unit at its limit.
  bool is_idle() const { return !has_counters(*slower_) || (*slower_)["limiter"] == "latency"; }

  std::string against(std::string_view column, std::string_view format = "{:.0f}") const {
    return fmt::format(fmt::runtime(fmt::format("{0} (against {0})", format)), slow(column), fast(column));
  }

  const Row *slower_, *faster_;
};

}  // namespace

std::vector<Rivals> usual_rivals(const std::vector<Contest>& contests) {
  std::vector<Rivals> all;
  for (const Contest& contest : contests) {
    if (contest.winner->on_gpu()) all.push_back(winner_and_rival(contest));
  }
  return all;
}

Rivals rivals_of(const Row& row, const std::vector<Contest>& contests) {
  for (const Contest& contest : contests) {
    if (contest.winner == &row) return winner_and_rival(contest);
    if (std::ranges::count(contest.ranks, &row, &Rank::row) != 0) return {contest.winner, &row};
  }
  return {&row};
}

std::string describe_limit(const Row& row) {
  if (!has_counters(row)) return "";
  const auto [memory_pct, level] = busiest_memory(row);
  const double sm_pct = row.number("sm_pct").value_or(0), tensor_pct = row.number("tensor_pct").value_or(0);
  if (row["limiter"] == "memory")
    return fmt::format("is limited by memory: {} runs at {:.0f}% of its peak.", level, memory_pct);
  if (row["limiter"] == "compute") {
    const bool on_tensor_cores = tensor_pct > 0.9 * sm_pct;
    return fmt::format("is limited by compute: the {} run at {:.0f}% of their peak.",
                       on_tensor_cores ? "tensor cores" : "SMs", on_tensor_cores ? tensor_pct : sm_pct);
  }
  std::string text = fmt::format("is limited by latency: no unit runs at over {:.0f}% of its peak.",
                                 std::ceil(std::max(memory_pct, sm_pct)));
  if (const std::string_view meaning = meaning_of_stall(row["top_stall"]); !meaning.empty())
    text += fmt::format(" Its warps mostly {} ({}).", meaning, row["top_stall"]);
  if (has_text(memory_mode(row), "zero-copy"))
    text += " It also works in host memory, and the counters do not see PCIe.";
  return text;
}

std::vector<Cause> causes_of_slowness(const Row& slower, const Row& faster) {
  const Contrast contrast(slower, faster);
  std::vector<Cause> causes;
  const auto add = [&](const char* name, const std::string& evidence) {
    if (!evidence.empty()) causes.push_back({name, evidence});
  };
  add("spills", contrast.spills());
  add("uncoalesced access", contrast.uncoalesced_access());
  add("bank conflicts", contrast.bank_conflicts());
  add("divergence", contrast.divergence());
  add("no tensor cores", contrast.no_tensor_cores());
  // Each cause above also adds instructions or traffic.
  if (causes.empty()) {
    add("arithmetic", contrast.arithmetic());
    add("memory traffic", contrast.memory_traffic());
  }
  add("too few blocks", contrast.too_few_blocks());
  if (causes.empty()) add("low occupancy", contrast.low_occupancy());
  return causes;
}

Strings explain_difference(const Row& slower, const std::string& slower_name, const Row& faster,
                           const std::string& faster_name) {
  constexpr double least_ratio = 1.02;
  const Estimate slow = estimate_of(slower, By::kernel).value(),
                 fast = estimate_of(faster, By::kernel).value();
  const bool is_counted = has_counters(slower) && has_counters(faster);
  const std::vector<Cause> causes = causes_of_slowness(slower, faster);
  if (!differ(slow, fast) || slow.median < least_ratio * fast.median) {
    Strings names = names_of(causes);
    add_missing(names, names_of(causes_of_slowness(faster, slower)));
    const std::string same = fmt::format("{} and {} take the same time", faster_name, slower_name);
    if (!names.empty())
      return {fmt::format("{}. They differ in {}, but that costs nothing here.", same, join(names))};
    return {same + (is_counted ? ", and the counters show no difference between them." : ".")};
  }
  Strings lines{fmt::format("{} takes {:.2f} times as long as {}.", slower_name, slow.median / fast.median,
                            faster_name)};
  for (const auto& [name, evidence] : causes) lines.push_back(fmt::format("Cause: {}. {}", name, evidence));
  for (const Caveat caveat : one_sided_disturbances(slower, faster, By::kernel))
    lines.push_back(fmt::format("Only {} has the caveat {}, so the machine may be the cause.", slower_name,
                                name_of(caveat)));
  if (clock_ratio(slower, faster) != 1)
    lines.push_back(fmt::format("{} ran at {} MHz, and {} at {}.", slower_name, slower["sm_mhz"], faster_name,
                                faster["sm_mhz"]));
  if (memory_mode(slower) != memory_mode(faster))
    lines.emplace_back("The two also differ in their memory mode.");
  if (slower.has_measured_total() && faster.has_measured_total() &&
      slower["chunks_used"] != faster["chunks_used"])
    lines.push_back(
        fmt::format("These are kernel times, which grow with the number of chunks. With the copies, {} takes "
                    "{} us in {} chunks, and {} takes {} us in {}.",
                    slower_name, slower["total_us"], slower["chunks_used"], faster_name, faster["total_us"],
                    faster["chunks_used"]));
  else if (causes.empty())
    lines.emplace_back(
        is_counted
            ? "The counters show no cause. Nsight Compute sees more, with `run --profile --point HASH`."
            : "Without counters, no cause can be seen.");
  return lines;
}

}  // namespace warpsweep
