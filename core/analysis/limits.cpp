#include "analysis/limits.hpp"

#include <cmath>

#include "model/limiter.hpp"

namespace warpsweep {
namespace {

std::optional<BindingCeiling> compute_roof(const Row& row) {
  constexpr double tensor_cores_in_use_pct = 1;
  if (const double pct = row.number("tensor_pct").value_or(0); pct >= tensor_cores_in_use_pct)
    return {{"tensor cores", pct}};
  if (const auto pct = row.number("compute_pct"))
    return {{row["compute_type"] == "fp64" ? "FP64" : "FP32", *pct}};
  return std::nullopt;
}

// A job may spend its time computing without stating its operations. Its share of the bandwidth is then tiny.
bool mainly_moves_bytes(const Row& row, double bandwidth_pct) {
  constexpr double trivial_operations_a_byte = 0.5, tiny_pct = 5;
  const std::optional<double> gflop_per_s = row.number("gflop_per_s");
  return gflop_per_s ? *gflop_per_s <= trivial_operations_a_byte * row.number("gb_per_s").value_or(0)
                     : bandwidth_pct >= tiny_pct;
}

}  // namespace

std::optional<BindingCeiling> binding_ceiling(const Row& row) {
  std::optional<BindingCeiling> compute = compute_roof(row), bandwidth;
  if (const auto pct = row.number("ceiling_pct")) bandwidth = {"bandwidth", *pct};
  if (compute && bandwidth) return compute->pct > bandwidth->pct ? compute : bandwidth;
  if (!compute && bandwidth && mainly_moves_bytes(row, bandwidth->pct)) return bandwidth;
  const std::optional<BindingCeiling>& known = compute ? compute : bandwidth;
  return known && known->pct >= limiting_pct ? known : std::nullopt;
}

// Rows on the CPU or with a warm cache have no ceiling, so there the job's own proportions tell.
std::string_view telling_rate(const Row& row) {
  const double flops = row.number("gflop_per_s").value_or(0), bytes = row.number("gb_per_s").value_or(0),
               items = row.number("items_per_s").value_or(0);
  const std::optional<BindingCeiling> ceiling = binding_ceiling(row);
  if (flops > 0 && (ceiling ? ceiling->name != "bandwidth" : flops >= bytes)) return "gflop_per_s";
  const bool moves_a_bit_an_item = row["ceiling_pct"].empty() && 8e9 * bytes >= items;
  if (bytes > 0 && (ceiling || moves_a_bit_an_item || items == 0)) return "gb_per_s";
  return items > 0 ? "items_per_s" : "";
}

std::vector<const Row*> pareto_front(const Contest& contest) {
  std::vector<std::tuple<double, double, const Row*>> measured;
  for (const Rank& each : contest.ranks) {
    if (const std::optional<double> energy = each.row->cost(By::energy))
      measured.emplace_back(each.kernel_us, *energy, each.row);
  }
  std::ranges::sort(measured);
  std::vector<const Row*> front;
  for (double least = HUGE_VAL; const auto& [time, energy, row] : measured) {
    if (!front.empty() && memory_mode(*row) != memory_mode(*front[0])) continue;
    if (energy < least) front.push_back(row);
    least = std::min(least, energy);
  }
  return front;
}

}  // namespace warpsweep
