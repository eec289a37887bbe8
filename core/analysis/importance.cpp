// A search measures some values mostly beside good values of other axes, so plain averages would credit an
// axis with its neighbours' effects. Instead, each value gets a factor, and the factors of all axes are
// fitted together so that their product gives each row's kernel time.
#include "analysis/importance.hpp"

#include <cmath>
#include <numeric>

#include "model/rounding.hpp"

namespace warpsweep {
namespace {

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
    residuals.push_back(std::log(
        std::max(each.row->cost(contest.by == By::energy ? By::energy : By::kernel).value_or(0), 1e-3)));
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
