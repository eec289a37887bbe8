#include "analysis/advice.hpp"

#include "analysis/faults.hpp"

namespace warpsweep {
namespace {

constexpr double least_saving = 0.1;

// What a single time holds besides the work: the start, the latency of the first loads, and the end.
constexpr double fixed_launch_us = 4;

// The rules. One that does not hold gives a saving of zero or NaN.
class Adviser {
 public:
  explicit Adviser(const Row& row)
      : row_(&row), bottleneck_(bottleneck_of(row)), headroom_(1 - bottleneck_.busiest.pct / 100) {}

  Advice short_launch() const {
    const double single_us = of("single_us");
    return {
        "short launch",
        fmt::format("It takes {:.1f} us alone, of which any kernel needs a few to start and end.", single_us),
        "Fuse it with its neighbours, or give one launch the work of several.",
        when(is_waiting() && single_us < 2 * fixed_launch_us, fixed_launch_us / single_us)};
  }

  Advice too_few_blocks() const {
    return {"too few blocks",
            fmt::format("Its grid makes {:.3g} waves, and one wave fills the GPU.", of("waves")),
            "Split the work among more threads, as by giving a warp what one thread does now.",
            when(is_waiting() && of("waves") < small_grid_waves, std::min(1 - of("waves"), headroom_))};
  }

  Advice last_wave() const {
    const double waves = of("waves");
    return {"partial last wave",
            fmt::format("Its grid makes {:.3g} waves, so the last one leaves {:.0f}% of the GPU empty.",
                        waves, 100 * (std::ceil(waves) - waves)),
            "Choose a grid of whole waves, with a loop in the kernel, or give each block less work.",
            std::min(last_wave_loss_of(*row_), headroom_)};
  }

  Advice uneven_work() const {
    const double active = share("sm_active_pct"), filling = filling_of(*row_);
    return {
        "uneven work",
        fmt::format("An SM has work for {:.0f}% of the launch, and then holds {:.0f}% of its warps, where "
                    "{:.0f}% would fit.",
                    of("sm_active_pct"), of("active_warps_pct"), of("occupancy_pct")),
        "Give all warps about the same work, and more of it if they end soon after they start.",
        when(of("waves") >= small_grid_waves && filling < 0.6,
             std::min(1 - active + (active - filling) / 2, headroom_))};
  }

  Advice low_occupancy() const {
    const double threads = product_of((*row_)["launch_block"]);
    Strings changes;
    if (threads < 64) changes.emplace_back("larger blocks");
    if (of("registers") > 32) changes.emplace_back("fewer registers, as with __launch_bounds__");
    if (of("shared_bytes") > 48 * threads) changes.emplace_back("less shared memory");
    if (threads > 512 || changes.empty()) changes.emplace_back("smaller blocks");
    return {"low occupancy",
            fmt::format("Only {:.0f}% of an SM's warps fit on it, which is too few to hide their waits.",
                        of("occupancy_pct")),
            fmt::format("Use {}.", join(changes, ", or ")),
            when(is_waiting() && of("waves") >= small_grid_waves && of("occupancy_pct") <= 50,
                 std::min(1 - share("occupancy_pct"), headroom_))};
  }

  Advice wasted_sectors() const {
    const SectorWaste waste = sector_waste_of(*row_);
    const bool in_stores = waste.in_stores > waste.in_loads;
    return {"wasted sectors",
            fmt::format("A warp's {} touches {:.1f} sectors of 32 bytes, and leaves much of them unused. A "
                        "coalesced one touches 4 for each word of a thread.",
                        in_stores ? "store" : "load",
                        in_stores ? of("sectors_per_store") : of("sectors_per_load")),
            "Let neighbouring threads access neighbouring addresses, if need be by way of shared memory.",
            when(waste.share > 0.25, waste.share * global_strain())};
  }

  Advice spills() const {
    const double local = of("local_sectors") / (of("local_sectors") + of("global_sectors"));
    return {
        "spills",
        fmt::format("It accesses {:.3g} sectors of local memory, and {:.3g} of global memory.",
                    of("local_sectors"), of("global_sectors")),
        "Index its arrays with constants, keep them in shared memory, or let a thread have more registers.",
        when(local > 0.1, local * global_strain())};
  }

  Advice global_atomics() const {
    return {"contended atomics",
            fmt::format("Its {:.3g} atomic requests keep the busiest atomic unit of L2 {:.0f}% busy.",
                        of("global_atomics"), of("atomic_pct")),
            "Combine the values within a warp or a block first, and update global memory once for each.",
            when(has_contended_atomics(*row_), std::max(share("atomic_pct"), global_waits_of(*row_)))};
  }

  Advice bank_conflicts() const {
    const double saving = conflict_share_of(*row_) * shared_strain();
    if (of("atomic_wavefronts") > of("shared_wavefronts") / 2)
      return {"contended atomics",
              fmt::format("Atomics make {:.3g} of its {:.3g} passes through shared memory.",
                          of("atomic_wavefronts"), of("shared_wavefronts")),
              "Combine the values within a warp first, or give each warp a copy of its own.", saving};
    return {"bank conflicts",
            fmt::format("Conflicts make {:.3g} of its {:.3g} passes through shared memory.",
                        of("bank_conflicts"), of("shared_wavefronts")),
            "Pad or swizzle the shared array.", saving};
  }

  Advice double_precision() const {
    const std::string load = fmt::format("It keeps the FP64 pipeline {:.0f}% busy", of("fp64_pct"));
    if (has_accidental_fp64(*row_))
      return {"accidental FP64",
              fmt::format("{}, although it has no buffer of doubles. The pipeline of special functions, "
                          "which converts to and from double, is {:.0f}% busy.",
                          load, of("special_pct")),
              "Look for literals without an f, such as 0.5 and M_PI, and for variables of type double.",
              std::max(share("fp64_pct"), conversions())};
    return {"double precision", load + ".",
            "Compute in float where that is exact enough, and multiply instead of dividing.",
            strain(share("fp64_pct"))};
  }

  Advice divergence() const {
    const double threads = of("threads_per_instruction");
    return {"divergence", fmt::format("Of a warp's 32 threads, {:.1f} take part in an instruction.", threads),
            "Give the threads of a warp the same branches and the same number of rounds.",
            when(threads < 24, (1 - threads / 32) * share("sm_pct"))};
  }

  Advice barriers() const {
    return {"barriers", fmt::format("Its warps wait at them for {:.0f}% of their time.", of("top_stall_pct")),
            "Do more between two barriers, share that evenly among the warps, or use smaller blocks.",
            hiding(waits_of(*row_, {"barrier"}))};
  }

  Advice slow_loads() const {
    const std::string waits =
        fmt::format("Its warps wait on global memory for {:.0f}% of their time", of("top_stall_pct"));
    if (has_narrow_loads(*row_))
      return {"narrow loads",
              fmt::format("{}, and a load fetches {:.1f} sectors where it could fetch 16.", waits,
                          of("sectors_per_load")),
              "Load 16 bytes a thread, as with float4.", hiding(global_waits_of(*row_))};
    return {"too few loads in flight", waits + ".",
            "Let a thread start several loads before it uses one, or copy asynchronously.",
            when(of("global_loads") > 0, hiding(waits_of(*row_, {"long_scoreboard"})))};
  }

  // With a cold cache, DRAM also takes the dirty lines that the launch evicts, which can double its traffic.
  Advice repeated_loads() const {
    const double in_dram = of("dram_bytes") / stated_bytes();
    const double loaded = 32 * of("global_loads") * of("sectors_per_load") / stated_bytes();
    const double in_caches = cache_load();
    const bool is_dram = in_dram > 2.5 && share("dram_pct") > in_caches;
    return {"repeated loads",
            fmt::format("It {} {:.3g} times the bytes that its job must move.",
                        is_dram ? "moves through DRAM" : "loads from the caches", is_dram ? in_dram : loaded),
            "Let a thread compute several neighbouring results, or keep a tile in shared memory.",
            is_dram ? strain(share("dram_pct")) : when(loaded > 2, strain(in_caches))};
  }

  Advice shared_traffic() const {
    return {"shared-memory traffic",
            fmt::format("Its {:.3g} passes through shared memory keep L1 {:.0f}% busy.",
                        of("shared_wavefronts"), of("l1_pct")),
            "Keep values in registers for several results, or read 16 bytes of shared memory at a time.",
            strain(shared_load())};
  }

  Advice special_functions() const {
    return {
        "special functions",
        fmt::format("Their pipeline, which also converts between types, is {:.0f}% busy.", of("special_pct")),
        "Take divisions, roots, exponentials and conversions out of its loops, or look them up.",
        strain(share("special_pct") - conversions())};
  }

  Advice instructions() const {
    return {"many instructions",
            fmt::format("It issues an instruction in {:.0f}% of the cycles.", of("issue_pct")),
            "Take index arithmetic and divisions out of its loops, and use fused or fast functions, as with "
            "--use_fast_math, where they are exact enough.",
            strain(share("issue_pct"))};
  }

  // A job that touches only a part of its buffers overstates its bytes, and so its `ceiling_pct`. That counts
  // only if DRAM is busy too.
  Advice fewer_bytes() const {
    const bool is_borne_out = is_zero_copy(*row_) || dram_pct_of(*row_) >= limiting_pct;
    return {
        "fewer bytes",
        fmt::format("It moves the bytes of its job at {:.0f}% of the measured bandwidth.", of("ceiling_pct")),
        is_zero_copy(*row_)
            ? "Use a smaller element type, or keep the data in device memory."
            : "Use a smaller element type, or fuse it with the kernel that writes or reads its data.",
        when(is_borne_out && 1 - share("ceiling_pct") < least_saving, 1)};
  }

 private:
  static constexpr double small_grid_waves = 0.7;

  static double when(bool holds, double saving) { return holds ? saving : 0; }
  // What relieving a unit would save, if it is busy for at least half of the time.
  static double strain(double load) { return when(load >= 0.5, load / 2); }

  double of(ColumnName column) const { return figure(*row_, column); }
  double share(ColumnName column) const { return of(column) / 100; }
  bool is_waiting() const { return bottleneck_.limiter == Limiter::latency; }
  double stated_bytes() const { return 1e3 * of("gb_per_s") * of("kernel_us"); }

  // The share of the time in which the pipeline of special functions may be converting to and from double. An
  // operation can need two conversions, each four times as slow as it.
  double conversions() const {
    return when(has_accidental_fp64(*row_), std::min(share("special_pct"), 8 * share("fp64_pct")));
  }

  // What hiding these waits would save. The busiest unit bounds that.
  double hiding(double waits) const { return std::min(waits, headroom_) / 2; }

  // Shared memory's share of the passes through L1, which takes four sectors in one.
  double shared_part() const {
    const double others = (of("global_sectors") + of("local_sectors")) / 4;
    return std::fmax(of("shared_wavefronts") / (of("shared_wavefronts") + others), 0);
  }
  double shared_load() const { return share("l1_pct") * shared_part(); }
  double cache_load() const { return std::max(share("l1_pct") * (1 - shared_part()), share("l2_pct")); }

  // How much of the time depends on global and local memory, and how much on shared memory.
  double global_strain() const {
    return std::max({global_waits_of(*row_), cache_load(), dram_pct_of(*row_) / 100});
  }
  double shared_strain() const {
    return std::max(waits_of(*row_, {"short_scoreboard", "mio_throttle"}), shared_load());
  }

  const Row* row_;
  Bottleneck bottleneck_;
  double headroom_;  // The share of the time that would be saved if the busiest unit never waited.
};

bool matters(const Advice& advice) { return advice.saving >= least_saving; }

// One fault shows in several counters. So a symptom is named only if none of its causes is.
void add_cause_or_symptoms(std::vector<Advice>& all, std::vector<Advice> causes,
                           std::vector<Advice> symptoms) {
  append(all,
         those_of(std::ranges::any_of(causes, matters) ? std::move(causes) : std::move(symptoms), matters));
}

}  // namespace

std::vector<Advice> advice_on(const Row& row) {
  const Adviser rules(row);
  // Where one of these holds, nothing inside the kernel matters much.
  for (const Advice& alone : {rules.fewer_bytes(), rules.short_launch()}) {
    if (matters(alone)) return {alone};
  }
  if (100 - figure(row, "tensor_pct") < 100 * least_saving) return {};
  std::vector<Advice> all;
  add_cause_or_symptoms(all, {rules.too_few_blocks(), rules.low_occupancy(), rules.last_wave()},
                        {rules.uneven_work()});
  add_cause_or_symptoms(all, {rules.wasted_sectors(), rules.spills(), rules.global_atomics()},
                        {rules.slow_loads(), rules.repeated_loads()});
  add_cause_or_symptoms(all, {rules.bank_conflicts()}, {rules.shared_traffic(), rules.barriers()});
  add_cause_or_symptoms(all, {rules.double_precision(), rules.divergence(), rules.special_functions()},
                        {rules.instructions()});
  std::ranges::stable_sort(all, std::greater(), &Advice::saving);
  all.resize(std::min<std::size_t>(all.size(), 2));
  return all;
}

}  // namespace warpsweep
