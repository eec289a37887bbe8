#include "analysis/faults.hpp"

namespace warpsweep {
namespace {

// Loads whose addresses fall into the same banks of L1 keep it busy for much longer than it takes to hand
// their data over. That shows only where L1 has little else to do.
bool has_colliding_loads(const Row& row) {
  const double loads = figure(row, "global_loads"), loaded = loads * figure(row, "sectors_per_load");
  const double other_work = figure(row, "global_sectors") - loaded + figure(row, "local_sectors") +
                            figure(row, "shared_wavefronts") + 32 * figure(row, "global_atomics");
  // An SM can issue four instructions in a cycle, so `issue_pct` gives the launch's cycles. Below 1%, its one
  // decimal is too coarse for that.
  const double issue_pct = figure(row, "issue_pct");
  const double busy_cycles = figure(row, "l1_pct") * figure(row, "instructions") / (4 * issue_pct);
  return issue_pct >= 1 && other_work < loaded / 10 &&
         busy_cycles > 2 * loads * figure(row, "cycles_per_load");
}

}  // namespace

// A warp's coalesced access takes four sectors for each word of a thread. L1 hands over a word in a cycle,
// and takes further cycles for scattered addresses and one for each warp. So its cycles bound the width of
// the loads, and the waste is rather too low than too high. The width of stores is not counted. They are
// taken to be as wide as the loads only if those waste sectors too, or if no width explains their sectors.
SectorWaste sector_waste_of(const Row& row) {
  constexpr double sectors_a_word = 4, widest_words = 4;
  const auto is_scattered = [&](ColumnName sectors_each) {
    return figure(row, sectors_each) > 1.1 * sectors_a_word * widest_words;
  };
  // Scattered loads hide their width, so they are taken to have the commonest.
  const double words = is_scattered("sectors_per_load") || has_colliding_loads(row)
                           ? 1
                           : std::fmin(std::fmax(figure(row, "cycles_per_load"), 1), widest_words);
  const double needed = sectors_a_word * words;
  SectorWaste waste;
  const auto excess = [&](ColumnName requests, ColumnName sectors_each) {
    return std::fmax(figure(row, requests) * (figure(row, sectors_each) - needed), 0);
  };
  waste.in_loads = excess("global_loads", "sectors_per_load");
  if (figure(row, "sectors_per_load") > 1.5 * needed || is_scattered("sectors_per_store"))
    waste.in_stores = excess("global_stores", "sectors_per_store");
  waste.share = (waste.in_loads + waste.in_stores) / figure(row, "global_sectors");
  return waste;
}

// The counter also takes in a few passes that lose their turn to the cache.
double conflict_share_of(const Row& row) {
  const double conflicts = figure(row, "bank_conflicts"),
               share = conflicts / figure(row, "shared_wavefronts");
  return share > 0.2 && conflicts > 0.02 * figure(row, "instructions") ? std::min(share, 1.0) : 0;
}

double filling_of(const Row& row) {
  return figure(row, "sm_active_pct") / 100 * figure(row, "active_warps_pct") / figure(row, "occupancy_pct");
}

// The blocks of the last wave have the SMs to themselves, and may make up for it. The filling tells.
double last_wave_loss_of(const Row& row) {
  const double waves = figure(row, "waves"), loss = 1 - waves / std::ceil(waves),
               unfilled = 1 - filling_of(row);
  return waves > 1 && loss > 0.15 && unfilled > 0.1 ? std::min(loss, unfilled) : 0;
}

double waits_of(const Row& row, const Strings& reasons) {
  return contains(reasons, row["top_stall"]) ? figure(row, "top_stall_pct") / 100 : 0;
}

bool has_contended_atomics(const Row& row) {
  const double pct = figure(row, "atomic_pct");
  return figure(row, "global_atomics") > 0 && pct >= 25 && pct > bottleneck_of(row).busiest.pct / 2;
}

bool has_accidental_fp64(const Row& row) {
  return figure(row, "fp64_buffers") == 0 && figure(row, "fp64_pct") >= 3;
}

double product_of(std::string_view extents) {
  double product = extents.empty() ? NAN : 1;
  for (const std::string& each : split(extents)) product *= parse<double>(each).value_or(NAN);
  return product;
}

}  // namespace warpsweep
