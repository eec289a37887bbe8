#include "analysis/recordings.hpp"

#include <cmath>

#include "analysis/axes.hpp"
#include "analysis/footing.hpp"
#include "results/csv.hpp"
#include "results/spreadsheet.hpp"

namespace warpsweep {
namespace {

// A problem while its rows are read.
struct Gathered {
  std::string label;
  std::vector<Strings> lines;
  std::vector<std::optional<double>> times;
  std::vector<std::size_t> rows;
  std::set<Strings> seen;
  std::size_t repeats = 0;

  void add(Strings line, std::optional<double> time, std::size_t row) {
    if (!seen.insert(line).second) {
      ++repeats;
      return;
    }
    lines.push_back(std::move(line));
    times.push_back(time);
    rows.push_back(row);
  }
};

struct Tables {
  Strings axes;
  std::vector<Gathered> problems;
};

std::size_t column_named(const Strings& columns, const std::string& typed, const std::string& name) {
  const auto index = find_name(columns, typed);
  if (!index) throw InputError("{} has no column {}; {}", name, quote(typed), suggest(columns, typed));
  return *index;
}

Tables from_results(const Table& table, const std::string& name,
                    const std::optional<std::string>& time_column, const Notice& notice) {
  if (std::ranges::all_of(table.rows, &Row::is_outdated))
    throw InputError("{} has no rows{}", name, table.rows.empty() ? "" : " but outdated ones");
  if (std::ranges::any_of(table.rows, &Row::is_searched))
    notice(
        "warning: {} holds only the points that a search chose, which are mostly fast, so the "
        "replay will look better than a real search",
        name);
  const Strings& columns = table.header->names();
  const std::size_t time = column_named(columns, time_column.value_or("kernel_us"), name);
  if (!has_text(columns[time], "_us"))
    throw InputError("column {} of {} holds no times; try kernel_us or total_us", columns[time], name);
  const Axes axes(table.rows);
  Tables all{identity_columns(columns)};
  auto kinds = gpu_time_kinds(table.rows);
  const auto usual_cost = [&](const Row& row) {
    return (kinds[row["problem"]].size() > 1 ? with_single_time(row) : row).cost(row.ranked_by(By::kernel));
  };
  std::map<Strings, std::size_t> places;
  for (std::size_t number = 0; const Row& row : table.rows) {
    ++number;
    if (row.is_outdated()) continue;
    const Strings key{std::string(row["problem"]), std::string(row["cache"]), memory_mode(row),
                      std::string(row["device"])};
    const auto [place, is_new] = places.try_emplace(key, all.problems.size());
    if (is_new)
      all.problems.push_back(
          {axes.problem(row) + (row.on_gpu() ? " memory=" + printable(key[2]) : " on the CPU")});
    Strings line = each_of(all.axes, [&](const std::string& axis) { return std::string(row[axis]); });
    const std::optional<double> cost = time_column ? parse<double>(row.at(time)) : usual_cost(row);
    all.problems[place->second].add(std::move(line), is_timed(row.status()) ? cost : std::nullopt, number);
  }
  return all;
}

// Other tools leave a failure's time empty, or write that it is missing. Kernel Tuner names its kind,
// as in RuntimeFailedConfig.
std::optional<double> time_in(std::string cell, CellRestorer& restorer) {
  const std::string typed(trim(cell));
  if (contains({"", "nan", "na", "n/a", "#n/a", "null", "inf"}, lower(typed)) || typed.ends_with("Config"))
    return std::nullopt;
  try {
    restorer.restore(cell, CellType::real, "");
  } catch (const InputError&) {
    throw InputError("{} is not a time; write a plain number, and leave a failure's time empty",
                     quote(typed));
  }
  if (parse<double>(cell) <= 0)
    throw InputError("the time {} is not above zero; leave a failure's time empty", quote(typed));
  return parse<double>(cell);
}

Tables from_any_csv(CsvReader& reader, CellRestorer restorer, const Strings& columns, const std::string& name,
                    const std::string& time_column) {
  const auto time = static_cast<std::ptrdiff_t>(column_named(columns, time_column, name));
  Tables all{columns, {{printable(name)}}};
  all.axes.erase(all.axes.begin() + time);
  std::size_t number = 0;
  for (Strings cells; !reader.done();) {
    const bool is_closed = reader.read(cells) != CsvReader::End::open_quote;
    if (is_blank(cells)) continue;
    try {
      while (cells.size() > columns.size() && cells.back().empty()) cells.pop_back();
      if (!is_closed) throw InputError("a quote here is never closed");
      if (cells.size() != columns.size())
        throw InputError("this line has {} cells, and the header {}", cells.size(), columns.size());
      const std::optional<double> value = time_in(cells[time], restorer);
      cells.erase(cells.begin() + time);
      for (std::string& cell : cells) restore_number(cell);
      all.problems[0].add(cells, value, ++number);
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}", name, reader.line(), error.what());
    }
  }
  return all;
}

// Warns of columns that look like results. A rate or a second time that counts as an axis tells the search
// how fast a configuration is before it is tried.
Tables with_axes_checked(Tables all, const Notice& notice) {
  constexpr std::size_t min_rows_to_judge = 30;
  const std::vector<Strings>& lines = all.problems[0].lines;
  for (std::size_t axis = 0;
       axis < all.axes.size() && all.axes.size() > 1 && lines.size() >= min_rows_to_judge; ++axis) {
    std::set<std::string_view> values;
    for (const Strings& line : lines) values.insert(line[axis]);
    if (4 * values.size() > lines.size() && values.size() >= min_rows_to_judge)
      notice(
          "warning: column {} counts as an axis, and has {} values; if it holds a measured result and not a "
          "setting, remove the column, or the search will seem better than it is",
          quote(all.axes[axis]), values.size());
  }
  return all;
}

Tables read_tables(const std::string& name, const std::optional<std::string>& time_column,
                   const Notice& notice) {
  const std::string contents = read_file(name);
  std::string_view text = contents;
  const char separator = skip_to_header(text, name);
  CsvReader reader(text, separator);
  Strings columns;
  while (!reader.done() && is_blank(columns)) reader.read(columns);
  for (std::string& column : columns) column = canonical_column(column);
  while (!columns.empty() && columns.back().empty()) columns.pop_back();
  if (contains(columns, "point") && contains(columns, "build"))
    return from_results(parse_table(contents, name), name, time_column, notice);
  if (!time_column)
    throw InputError("{} is not a results file; for another table, name its column of times with --time",
                     name);
  if (contains(columns, ""))
    throw InputError(
        "{} has a column without a name, which would count as an axis; in pandas, save it with index=False",
        name);
  for (const std::string& column : columns) {
    if (std::ranges::count(columns, column) > 1)
      throw InputError("{} has the column {} twice", name, quote(column));
  }
  return with_axes_checked(from_any_csv(reader, CellRestorer(separator), columns, name, *time_column),
                           notice);
}

}  // namespace

double RecordedProblem::share_of_optimum(std::span<const std::size_t> visits, std::size_t points) const {
  double optimum = HUGE_VAL, best = HUGE_VAL;
  for (const std::optional<double>& time : recording.times)
    optimum = std::min(optimum, time.value_or(HUGE_VAL));
  for (const std::size_t visit : visits | std::views::take(points))
    best = std::min(best, recording.times[visit].value_or(HUGE_VAL));
  return best == optimum ? 1 : optimum / best;
}

std::vector<RecordedProblem> read_recordings(const std::string& name,
                                             const std::optional<std::string>& time_column,
                                             const Notice& notice) {
  auto [axes, gathered] = read_tables(name, time_column, notice);
  std::vector<RecordedProblem> problems;
  for (Gathered& each : gathered) {
    if (each.repeats != 0)
      notice("warning: {}: leaving out {} whose configuration an earlier row has", each.label,
             counted(each.repeats, "row"));
    if (std::ranges::count(each.times, std::optional<double>()) == std::ssize(each.times)) continue;
    problems.push_back(
        {each.label, {each.lines, std::move(each.times), find_name(axes, "variant")}, std::move(each.rows)});
  }
  if (problems.empty()) throw InputError("{} has no row with a time", name);
  return problems;
}

}  // namespace warpsweep
