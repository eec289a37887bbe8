#include "report/study.hpp"

#include "analysis/importance.hpp"
#include "analysis/limits.hpp"
#include "model/data_types.hpp"
#include "report/json.hpp"
#include "results/csv.hpp"
#include "results/metadata.hpp"

namespace warpsweep {
namespace {

using Json = nlohmann::json;

// How a row has done in its contest.
struct Result {
  std::size_t place;               // From 1.
  std::optional<double> slowdown;  // Its cost over the winner's.
};

// What the contests of a file have found about its rows.
struct Verdicts {
  std::map<const Row*, Standing> totals;  // Of the fastest row of each memory mode.
  std::unordered_map<const Row*, Result> results;
  std::set<const Row*> references;
  std::set<const Row*> named;
  std::set<const Row*> by_single_times;  // Those that have competed with theirs, although they have another.
};

// The reference cannot be checked against itself, so its row is `unchecked`. That is no cause for a warning
// if it has served to check other rows.
std::set<const Row*> references_among(const Rows& rows) {
  std::set<std::string_view> checked_problems;
  for (const Row& row : rows) {
    if (row.status() == Status::ok) checked_problems.insert(row["problem"]);
  }
  std::set<const Row*> references;
  for (const Row& row : rows) {
    if (row.status() == Status::unchecked && has_text(row["message"], repeats_the_reference) &&
        checked_problems.contains(row["problem"]))
      references.insert(&row);
  }
  return references;
}

// A row is named by its place among the rows of all files, of which `rows_before` precede this file's.
Json contests_of(const Rows& rows, std::ptrdiff_t rows_before, Verdicts& verdicts) {
  const auto place = [&](const Row* row) {
    verdicts.named.insert(row);
    return rows_before + (row - rows.data());
  };
  const auto places = [&](const std::vector<const Row*>& list) { return Json(each_of(list, place)); };
  const Axes axes(rows);
  Json contests = Json::array();
  for (const Contest& contest : find_best(rows)) {
    Json& json = contests.emplace_back(Json{{"by", name_of(contest.by)},
                                            {"winner", place(contest.winner)},
                                            {"ties", places(contest.ties)},
                                            {"front", places(pareto_front(contest))},
                                            {"over_baseline", number_or_null(contest.over_baseline)},
                                            {"over_cpu", number_or_null(contest.over_cpu)},
                                            {"contest_caveats", printable(contest.caveats)},
                                            {"lead_over_cpu", number_or_null(contest.lead_over_cpu)}});
    json["importance"] = Json::array();
    for (const auto& [columns, best_values, tied, factor] : importance_of_axes(contest, axes))
      json["importance"].push_back(
          {{"columns", columns},
           {"best", each_of(best_values, [](const std::string& value) { return printable(value); })},
           {"tied", tied},
           {"factor", factor}});
    for (const Standing& standing : contest.standings) {
      json["standings"].push_back({{"row", place(standing.row)}, {"ties", places(standing.ties)}});
      if (contest.by == By::total) verdicts.totals.emplace(standing.row, standing);
    }
    const double least = contest.ranks[0].cost;
    for (std::size_t ahead = 0; const Rank& each : contest.ranks) {
      verdicts.results[each.row] = {++ahead, least > 0 ? std::optional(each.cost / least) : std::nullopt};
      if (each.row->time_kind() != TimeKind::single && each.kernel_us != each.row->cost(By::kernel))
        verdicts.by_single_times.insert(each.row);
    }
  }
  return contests;
}

// The cells that differ from the row's own once it is judged. Every time has an interval, a CPU row has its
// kernel time as its total, and the fastest row of a memory mode has the total with which the mode competed.
// `row` is `stored`, with the kind of time that is drawn.
Cells judged_cells(const Row& stored, const Row& row, const Verdicts& verdicts, const Axes& axes) {
  const std::optional<Estimate> kernel = estimate_of(row, By::kernel);
  std::optional<Estimate> total = row.on_gpu() ? estimate_of(row, By::total) : kernel;
  const bool assumed = (kernel && kernel->interval_is_assumed) || (total && total->interval_is_assumed);
  Cells cells{{"mode", memory_mode(row)},
              {"timed", kernel && kernel->median > 0 ? "1" : ""},
              {"assumed", assumed ? "1" : ""}};
  cells["telling_rate"] = telling_rate(row);
  cells["ranked_by"] = name_of(row.ranked_by(By::kernel));
  cells["ranked_us"] = row[cells["ranked_by"] + "_us"];
  if (verdicts.named.contains(&stored)) cells["configuration"] = axes.configuration(row);
  if (verdicts.references.contains(&stored)) cells["is_reference"] = "1";
  if (const auto found = verdicts.results.find(&stored); found != verdicts.results.end()) {
    const auto& [place, slowdown] = found->second;
    cells["place"] = std::to_string(place);
    if (slowdown) cells["slowdown"] = fmt::format("{:.4f}", *slowdown);
  }
  if (row.is_searched()) cells["search_by"] = name_of(row.searched_by());
  if (row.has_measured_total()) cells["overlapped_us"] = row["total_us"];
  if (const auto ceiling = binding_ceiling(row))
    cells.insert({{"binding", ceiling->name}, {"binding_pct", fmt::to_string(ceiling->pct)}});
  if (const auto standing = verdicts.totals.find(&stored); standing != verdicts.totals.end()) {
    total = standing->second.time;
    for (const ColumnName column : std::array<ColumnName, 2>{"upload_us", "download_us"})
      cells[std::string(column)] = (*standing->second.transfers)[column];
  }
  for (const auto& [column, time] : {std::pair("kernel_us", kernel), {"total_us", total}}) {
    if (!time) continue;
    for (const auto& [ending, value] :
         {std::pair("", time->median), {"_low", time->low}, {"_high", time->high}})
      cells[std::string(column) + ending] = fmt::format("{:.3f}", value);
  }
  return cells;
}

// The identity columns that hold element types.
std::set<std::string> type_columns(const Rows& rows) {
  std::set<std::string> columns;
  for (const Row& row : rows) {
    for (const std::size_t i : row.header().identity()) {
      if (find_data_type(row.at(i)) != nullptr) columns.insert(row.header().names()[i]);
    }
  }
  return columns;
}

// The part that each of a plugin's identity columns plays, other than those that all plugins have.
Json roles_of(std::string_view plugin, const Strings& columns, const Axes& axes) {
  Json roles{{"tuning", Json::array()}, {"varying", Json::array()}, {"constant", Json::array()}};
  for (const std::string& column : columns) {
    if (column == "seed" || column == chunks_column || parameter_prefix.starts(column) ||
        is_build_column(column))
      roles[axes.tunes(plugin, column)            ? "tuning"
            : axes.states_problem(plugin, column) ? "varying"
                                                  : "constant"]
          .push_back(column);
  }
  return roles;
}

// The identity columns and the counters that any of the files has, and all other columns of a results file.
Strings stored_columns(std::span<const ResultsFile> files) {
  Strings wanted = identity_columns(files);
  for (const ResultsFile& file : files)
    add_missing(wanted,
                those_of(file.columns, [](const std::string& name) { return counter_prefix.starts(name); }));
  return results_columns(wanted);
}

}  // namespace

void write_study(const std::vector<ResultsFile>& files, const fs::path& folder) {
  Json study{
      {"version", WARPSWEEP_VERSION}, {"tie_margins", tie_margins()}, {"assumed_spread", assumed_spread}};
  Strings columns = stored_columns(files);
  study["stored"] = columns;
  study["identity"] = identity_columns(files);
  study["counters"] = Strings(std::ranges::find(columns, "dram_bytes"), std::ranges::find(columns, "search"));
  study["numbers"] = those_of(columns, [](const std::string& name) {
    return !is_identity_column(name) &&
           (type_of(name) == CellType::integer || type_of(name) == CellType::real);
  });
  add_missing(columns, split("mode timed assumed is_reference binding telling_rate ranked_by configuration"));
  for (const char* column : {"binding_pct", "overlapped_us", "ranked_us", "place", "slowdown"})
    study["numbers"].push_back(columns.emplace_back(column));
  std::string csv;
  append_line(csv, columns);
  Rows rows;
  for (const ResultsFile& file : files) append(rows, file.rows);
  const Axes axes(rows);
  study["type_columns"] = type_columns(rows);
  for (const Row& row : rows) {
    Json& roles = study["roles"][printable(row["plugin"])];
    if (roles.is_null()) roles = roles_of(row["plugin"], columns, axes);
  }
  for (std::ptrdiff_t rows_before = 0; const ResultsFile& file : files) {
    Verdicts verdicts{.references = references_among(file.rows)};
    study["files"].push_back({{"name", printable(file.name)},
                              {"rows", file.rows.size()},
                              {"warnings", file.warnings},
                              {"runs", Json::parse(recorded_runs(file.name))},
                              {"contests", contests_of(file.rows, rows_before, verdicts)}});
    rows_before += std::ssize(file.rows);
    for (const Row& stored : file.rows) {
      const Row row = verdicts.by_single_times.contains(&stored) ? with_single_time(stored) : stored;
      const Cells judged = judged_cells(stored, row, verdicts, axes);
      append_line(csv, each_of(columns, [&](const std::string& column) {
                    return std::string(judged.contains(column) ? cell(judged, column) : row[column]);
                  }));
    }
  }
  replace_file(folder / "rows.csv", csv);
  write_json(folder / "study.json", study);
}

}  // namespace warpsweep
