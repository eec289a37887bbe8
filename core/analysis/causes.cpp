#include "analysis/causes.hpp"

#include "analysis/faults.hpp"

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
    return fmt::format("A warp's request to global memory touches {} sectors of 32 bytes.",
                       against("sectors_per_request", "{:.1f}"));
  }

  std::string bank_conflicts() const {
    const double share = conflict_share_of(*slower_);
    if (share == 0 || !exceeds("bank_conflicts", 2)) return "";
    return fmt::format("It has {} conflicts, which are {:.0f}% of its passes through shared memory.",
                       against("bank_conflicts", "{:.3g}"), 100 * share);
  }

  std::string contended_atomics() const {
    if (!has_contended_atomics(*slower_) || !(busy_ratio("atomic_pct") > 1.5)) return "";
    return fmt::format("It makes {} atomic requests, and keeps the busiest atomic unit of L2 {} busy.",
                       against("global_atomics", "{:.3g}"), against("atomic_pct", "{:.0f}%"));
  }

  std::string fp64() const {
    const bool matters = slow("fp64_pct") > limiting_pct / 2 || has_accidental_fp64(*slower_);
    if (!matters || !(busy_ratio("fp64_pct") > 2)) return "";
    return fmt::format("It keeps the FP64 pipeline {} busy.", against("fp64_pct", "{:.0f}%"));
  }

  // Larger blocks also make more waves, since fewer of them fit on an SM.
  std::string too_few_blocks() const {
    const bool holds = slow("waves") < 1 / 1.5 && fast("waves") > 1.5 * slow("waves") && is_idle();
    if (!holds || product_of((*slower_)["launch_grid"]) >= product_of((*faster_)["launch_grid"])) return "";
    return fmt::format("Its grid makes {} waves, and one wave fills the GPU.", against("waves", "{:.3g}"));
  }

  std::string last_wave() const {
    if (!(last_wave_loss_of(*slower_) > last_wave_loss_of(*faster_) + 0.1)) return "";
    return fmt::format("Its grid makes {} waves.", against("waves", "{:.3g}"));
  }

  std::string narrow_loads() const {
    const bool holds = has_narrow_loads(*slower_) && !has_narrow_loads(*faster_) &&
                       exceeds("global_loads", 1.5) && limiter() != Limiter::compute;
    return holds ? fmt::format("A warp's load fetches {} sectors.", against("sectors_per_load", "{:.1f}"))
                 : "";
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
    const double busier = busy_ratio("sm_pct");
    if (is_held_up_by_memory() ||
        !(busier > 1.1 && slow("sm_pct") > 0.5 * fast("sm_pct") && slow("sm_pct") > 30))
      return "";
    if (exceeds("instructions", 1.1))
      return fmt::format("It executes {:.2f} times as many instructions.",
                         slow("instructions") / fast("instructions"));
    return fmt::format(
        "It executes hardly more instructions, but they keep the SMs busy {:.2f} times as long, as special "
        "functions do.",
        busier);
  }

  std::string memory_traffic() const {
    if (exceeds("dram_bytes", 1.1) && slow("dram_pct") > limiting_pct / 2)
      return fmt::format("It moves {} through DRAM, against {}.", format_bytes(slow("dram_bytes")),
                         format_bytes(fast("dram_bytes")));
    if (limiter() != Limiter::memory) return "";
    const auto accesses = [](const Row& row) {
      return figure(row, "global_sectors") + figure(row, "shared_wavefronts");
    };
    const double ratio = accesses(*slower_) / accesses(*faster_);
    return ratio > 1.1 ? fmt::format("It accesses the caches and shared memory {:.2f} times as often.", ratio)
                       : "";
  }

  std::string low_occupancy() const {
    if (limiter() != Limiter::latency || !(fast("active_warps_pct") > 1.5 * slow("active_warps_pct")))
      return "";
    return fmt::format("It keeps {} of an SM's warps resident, which is too few to hide their waits.",
                       against("active_warps_pct", "{:.0f}%"));
  }

 private:
  double slow(ColumnName column) const { return figure(*slower_, column); }
  double fast(ColumnName column) const { return figure(*faster_, column); }
  bool exceeds(ColumnName column, double factor) const { return slow(column) > factor * fast(column); }
  // More blocks would not help a row that keeps some unit at its limit.
  bool is_idle() const { return !has_counters(*slower_) || limiter() == Limiter::latency; }
  // Fewer instructions would help neither a memory unit at its limit nor warps that mostly wait for loads.
  bool is_held_up_by_memory() const {
    return limiter() == Limiter::memory ||
           (limiter() == Limiter::latency && global_waits_of(*slower_) > 0.75);
  }
  Limiter limiter() const { return bottleneck_of(*slower_).limiter; }

  // How many times as long the slower row keeps a unit busy.
  double busy_ratio(ColumnName column) const {
    const auto busy_us = [&](const Row& row) {
      return figure(row, column) * single_estimate_of(row).value_or(Estimate{NAN}).median;
    };
    return busy_us(*slower_) / busy_us(*faster_);
  }

  std::string against(ColumnName column, std::string_view format = "{:.0f}") const {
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

std::vector<Cause> causes_of_slowness(const Row& slower, const Row& faster) {
  const Contrast contrast(slower, faster);
  std::vector<Cause> causes;
  const auto add = [&](const char* name, const std::string& evidence) {
    if (!evidence.empty()) causes.push_back({name, evidence});
  };
  add("spills", contrast.spills());
  add("uncoalesced access", contrast.uncoalesced_access());
  add("bank conflicts", contrast.bank_conflicts());
  add("contended atomics", contrast.contended_atomics());
  add(has_accidental_fp64(slower) ? "accidental FP64" : "double precision", contrast.fp64());
  add("divergence", contrast.divergence());
  add("no tensor cores", contrast.no_tensor_cores());
  // Each cause above also adds instructions or traffic.
  if (causes.empty()) {
    add("arithmetic", contrast.arithmetic());
    add("memory traffic", contrast.memory_traffic());
  }
  add("too few blocks", contrast.too_few_blocks());
  add("partial last wave", contrast.last_wave());
  if (causes.empty()) add("narrow loads", contrast.narrow_loads());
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
