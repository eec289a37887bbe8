#include "analysis/limits.hpp"

#include <cmath>

#include "model/chunks.hpp"
#include "model/machine.hpp"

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

constexpr std::size_t min_rows = 20, max_levels = 12;
constexpr int fitting_rounds = 50;
// Each level counts this many more rows without an effect, so that one row cannot make its value look
// extreme. A variant often has only one row, which does tell its effect.
double shrinkage_of(std::string_view column) { return column == "variant" ? 0 : 0.5; }

// An axis's values, or for a long one stretches of them, with the logarithm of each one's factor.
struct Levels {
  std::string column;
  Strings names;
  std::vector<std::optional<std::size_t>> of_row;  // Nothing where the axis does not apply.
  std::vector<double> effects;
};

Levels levels_of(const std::string& column, const Contest& contest) {
  std::set<std::pair<double, std::string_view>> sorted;
  bool is_numeric = true;
  const auto key_of = [](std::string_view text) {
    const double number = parse<double>(text).value_or(0);
    return std::pair(std::isfinite(number) ? number : 0, text);
  };
  for (const Rank& each : contest.ranks) {
    const std::string_view text = (*each.row)[column];
    if (!text.empty() && sorted.insert(key_of(text)).second) is_numeric = is_numeric && parse<double>(text);
  }
  const std::vector values(sorted.begin(), sorted.end());
  const std::size_t width = is_numeric ? std::max<std::size_t>(ceil_div(values.size(), max_levels), 1) : 1;
  Levels levels{column};
  for (std::size_t first = 0; first < values.size(); first += width) {
    const std::size_t last = std::min(first + width, values.size()) - 1;
    levels.names.push_back(first == last
                               ? std::string(values[first].second)
                               : fmt::format("{} to {}", values[first].second, values[last].second));
  }
  for (const Rank& each : contest.ranks) {
    const std::string_view text = (*each.row)[column];
    const auto place =
        static_cast<std::size_t>(std::ranges::lower_bound(values, key_of(text)) - values.begin());
    levels.of_row.push_back(text.empty() ? std::nullopt : std::optional(place / width));
  }
  levels.effects.resize(levels.names.size());
  return levels;
}

// Fits one axis to what the others leave unexplained.
void refit(Levels& levels, std::vector<double>& residuals) {
  const double shrinkage = shrinkage_of(levels.column);
  std::vector<double> steps = levels.effects, counts(steps.size(), shrinkage);
  for (double& step : steps) step *= -shrinkage;
  for (std::size_t row = 0; row < residuals.size(); ++row) {
    if (!levels.of_row[row]) continue;
    steps[*levels.of_row[row]] += residuals[row];
    ++counts[*levels.of_row[row]];
  }
  for (std::size_t level = 0; level < steps.size(); ++level)
    levels.effects[level] += steps[level] /= counts[level];
  for (std::size_t row = 0; row < residuals.size(); ++row)
    residuals[row] -= levels.of_row[row] ? steps[*levels.of_row[row]] : 0;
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

// A search measures some values mostly beside good values of other axes, so plain averages would credit an
// axis with its neighbours' effects. Instead, each value gets a factor, and the factors of all axes are
// fitted together so that their product gives each row's kernel time.
std::vector<Importance> importance_of_axes(const Contest& contest, const Axes& axes) {
  if (contest.ranks.size() < min_rows) return {};
  const Row& winner = *contest.winner;
  std::vector<Levels> all;
  for (const std::string& column : identity_columns(winner.header().names())) {
    // `chunks` and the memory modes are chosen for the total, so their effect on the kernel time would
    // mislead.
    if (!axes.tunes(winner["plugin"], column) || column == chunks_column || column.starts_with("memory"))
      continue;
    if (Levels levels = levels_of(column, contest); levels.names.size() > 1) all.push_back(std::move(levels));
  }
  std::vector<double> residuals;
  for (const Rank& each : contest.ranks)
    residuals.push_back(std::log(std::max(contest.by == By::energy ? each.cost : each.kernel_us, 1e-3)));
  for (int round = 0; round < fitting_rounds; ++round) {
    const double mean =
        std::accumulate(residuals.begin(), residuals.end(), 0.0) / static_cast<double>(residuals.size());
    for (double& residual : residuals) residual -= mean;
    for (Levels& levels : all) refit(levels, residuals);
  }

  std::vector<Importance> found;
  for (const Levels& levels : all) {
    const auto [best, worst] = std::ranges::minmax_element(levels.effects);
    found.push_back({levels.column, std::exp(*worst - *best), levels.names[best - levels.effects.begin()],
                     levels.names[worst - levels.effects.begin()]});
  }
  std::ranges::stable_sort(found, std::greater(), &Importance::factor);
  return found;
}

}  // namespace warpsweep
