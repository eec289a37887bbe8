// A search measures some values mostly beside good values of other axes, so plain averages would credit an
// axis with its neighbours' effects. Instead, each value gets a factor, and the factors of all axes are
// fitted together so that their product gives each row's kernel time.
#include "analysis/importance.hpp"

#include <cmath>
#include <list>

#include "model/chunks.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t min_rows = 20, max_levels = 12;
// Among few rows, axes look tied by chance. They count as tied only if free axes would have given this many
// rows that break the tie.
constexpr double convincing_rows = 6;

// The values of an axis, or the combinations of two, with the logarithm of each one's factor.
struct Levels {
  Strings columns, tied;
  std::vector<Strings> names;                      // Each has a value for each column.
  std::vector<std::optional<std::size_t>> of_row;  // Nothing where the axis does not apply.
  std::vector<double> effects;
};

Levels levels_of(const std::string& column, const Contest& contest) {
  const auto key_of = [&](const Rank& rank) {
    const std::string_view text = (*rank.row)[column];
    const double number = parse<double>(text).value_or(0);
    return std::pair(std::isfinite(number) ? number : 0, text);
  };
  const auto keys = each_of(contest.ranks, key_of);
  std::map<std::pair<double, std::string_view>, std::size_t> places;
  for (const auto& key : keys) {
    if (!key.second.empty()) places.emplace(key, 0);
  }
  Levels levels{{column}};
  for (auto& [key, place] : places) {
    place = levels.names.size();
    levels.names.push_back({std::string(key.second)});
  }
  for (const auto& key : keys)
    levels.of_row.push_back(key.second.empty() ? std::nullopt : std::optional(places.at(key)));
  return levels;
}

// A long axis of numbers has too few rows for each value, so neighbouring values share a level.
void join_stretches(Levels& levels) {
  const auto is_number = [](const Strings& name) { return name.size() == 1 && parse<double>(name[0]); };
  if (levels.names.size() <= max_levels || !std::ranges::all_of(levels.names, is_number)) return;
  const std::vector<Strings> values = std::exchange(levels.names, {});
  const std::size_t width = ceil_div(values.size(), max_levels);
  for (std::size_t first = 0; first < values.size(); first += width) {
    const std::size_t last = std::min(first + width, values.size()) - 1;
    levels.names.push_back({values[first][0] + (first == last ? "" : " to " + values[last][0])});
  }
  for (std::optional<std::size_t>& level : levels.of_row) {
    if (level) *level /= width;
  }
}

Levels combinations_of(const Levels& one, const Levels& other) {
  Levels both{{one.columns[0], other.columns[0]}, one.tied};
  append(both.tied, other.tied);
  std::unordered_map<std::size_t, std::size_t> places;
  for (std::size_t row = 0; row < one.of_row.size(); ++row) {
    const std::optional<std::size_t> first = one.of_row[row], second = other.of_row[row];
    std::optional<std::size_t>& level = both.of_row.emplace_back();
    if (!first || !second) continue;
    const auto [place, is_new] = places.try_emplace(*first * other.names.size() + *second, places.size());
    if (is_new) both.names.push_back({one.names[*first][0], other.names[*second][0]});
    level = place->second;
  }
  return both;
}

// Whether rows that agree in `leader` always agree in `axis`.
bool follows(const Levels& axis, const Levels& leader) {
  std::vector<std::optional<std::size_t>> seen(leader.names.size());
  std::vector<double> rows(axis.names.size()), repeats(axis.names.size());
  for (std::size_t row = 0; row < axis.of_row.size(); ++row) {
    const std::optional<std::size_t> own = axis.of_row[row], led = leader.of_row[row];
    if (!own) continue;
    if (!led || seen[*led].value_or(*own) != *own) return false;
    ++rows[*own];
    if (std::exchange(seen[*led], own)) ++repeats[*own];
  }
  const double all = std::accumulate(rows.begin(), rows.end(), 0.0);
  double expected = 0;
  for (std::size_t level = 0; level < rows.size(); ++level)
    expected += repeats[level] * (1 - rows[level] / all);
  return expected >= convincing_rows;
}

// Whether many combinations of two axes never occur, as under the rule `a * b <= 1024`. The worst value of
// one might then never meet the best of the other, and their factors would describe points that do not exist.
bool lacks_combinations(const Levels& one, const Levels& other, const Levels& both) {
  constexpr double rows_a_combination = 3, lacking_share = 0.15;
  std::vector<double> of_one(one.names.size()), of_other(other.names.size());
  std::vector<std::size_t> examples(both.names.size());
  double rows = 0;
  for (std::size_t row = 0; row < both.of_row.size(); ++row) {
    if (!both.of_row[row]) continue;
    examples[*both.of_row[row]] = row;
    ++of_one[one.of_row[row].value()];
    ++of_other[other.of_row[row].value()];
    ++rows;
  }
  double lacking = rows;  // How many rows free axes would have given to the combinations that do not occur.
  for (const std::size_t row : examples)
    lacking -= of_one[one.of_row[row].value()] * of_other[other.of_row[row].value()] / rows;
  return rows >= rows_a_combination * static_cast<double>(examples.size()) &&
         lacking >= std::max(convincing_rows, lacking_share * rows);
}

// Takes the axes that follow `leader` out of `axes`, and names them in it. Returns whether there were any.
bool absorb_followers(Levels& leader, std::list<Levels>& axes) {
  const auto absorb = [&](const Levels& axis) {
    if (contains(leader.columns, axis.columns[0]) || !follows(axis, leader)) return false;
    append(leader.tied, axis.columns);
    append(leader.tied, axis.tied);
    return true;
  };
  return axes.remove_if(absorb) != 0;
}

// Replaces the first two axes that are not free by their combinations. Returns whether there were any.
bool tie_a_pair(std::list<Levels>& axes) {
  for (auto one = axes.begin(); one != axes.end(); ++one) {
    for (auto other = std::next(one); other != axes.end(); ++other) {
      if (one->columns.size() > 1 || other->columns.size() > 1) continue;
      const auto applies = [](std::optional<std::size_t> level) { return level.has_value(); };
      if (!std::ranges::equal(one->of_row, other->of_row, {}, applies, applies)) continue;
      Levels both = combinations_of(*one, *other);
      if (absorb_followers(both, axes) || lacks_combinations(*one, *other, both)) {
        *one = std::move(both);
        axes.erase(other);
        return true;
      }
    }
  }
  return false;
}

// Fits one axis to what the others leave unexplained, and returns its largest change.
double refit(Levels& levels, std::vector<double>& residuals) {
  // Each level counts this many more rows without an effect, so that one row cannot make its value look
  // extreme. A variant often has only one row, which does tell its effect.
  const double shrinkage = levels.columns[0] == "variant" ? 0 : 0.5;
  std::vector<double> steps = levels.effects, counts(steps.size(), shrinkage);
  for (double& step : steps) step *= -shrinkage;
  for (std::size_t row = 0; row < residuals.size(); ++row) {
    if (!levels.of_row[row]) continue;
    steps[*levels.of_row[row]] += residuals[row];
    ++counts[*levels.of_row[row]];
  }
  double largest = 0;
  for (std::size_t level = 0; level < steps.size(); ++level) {
    levels.effects[level] += steps[level] /= counts[level];
    largest = std::max(largest, std::abs(steps[level]));
  }
  for (std::size_t row = 0; row < residuals.size(); ++row)
    residuals[row] -= levels.of_row[row] ? steps[*levels.of_row[row]] : 0;
  return largest;
}

// Axes that a rule keeps near each other trade their effects slowly, and need many of the rounds.
void fit_effects(std::list<Levels>& axes, const Contest& contest) {
  constexpr int max_rounds = 500;
  constexpr double settled = 1e-4;
  std::vector<double> residuals = each_of(contest.ranks, [&](const Rank& each) {
    return std::log(std::max(contest.by == By::energy ? each.cost : each.kernel_us, 1e-3));
  });
  for (Levels& levels : axes) levels.effects.resize(levels.names.size());
  for (int round = 0; round < max_rounds; ++round) {
    const double mean =
        std::accumulate(residuals.begin(), residuals.end(), 0.0) / static_cast<double>(residuals.size());
    for (double& residual : residuals) residual -= mean;
    double largest = 0;
    for (Levels& levels : axes) largest = std::max(largest, refit(levels, residuals));
    if (largest < settled) return;
  }
}

}  // namespace

std::vector<Importance> importance_of_axes(const Contest& contest, const Axes& axes) {
  if (contest.ranks.size() < min_rows) return {};
  const Row& winner = *contest.winner;
  std::list<Levels> all;
  for (const std::string& column : identity_columns(winner.header().names())) {
    if (!axes.tunes(winner["plugin"], column)) continue;
    if (Levels levels = levels_of(column, contest); levels.names.size() > 1) all.push_back(std::move(levels));
  }
  for (Levels& leader : all) absorb_followers(leader, all);
  while (tie_a_pair(all)) {
  }
  for (Levels& levels : all) join_stretches(levels);
  fit_effects(all, contest);

  // `chunks` and the memory modes are chosen for the total, so their effect on the kernel time would mislead.
  // They are fitted only so that no other axis is blamed for it.
  const auto is_for_total = [](const std::string& column) {
    return column == chunks_column || column.starts_with("memory");
  };
  std::vector<Importance> found;
  for (const Levels& levels : all) {
    if (std::ranges::any_of(levels.columns, is_for_total)) continue;
    const auto [best, worst] = std::ranges::minmax_element(levels.effects);
    found.push_back(
        {levels.columns, levels.names[best - levels.effects.begin()], levels.tied, std::exp(*worst - *best)});
  }
  std::ranges::stable_sort(found, std::greater(), &Importance::factor);
  return found;
}

}  // namespace warpsweep
