#include "report/report.hpp"

#include <nlohmann/json.hpp>

#include "analysis/limits.hpp"
#include "model/data_types.hpp"
#include "python/interpreter.hpp"
#include "results/csv.hpp"
#include "results/metadata.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

using Json = nlohmann::json;

// What the contests of a file have found about its rows.
struct Verdicts {
  std::map<const Row*, Standing> totals;  // Of the fastest row of each memory mode.
  std::map<const Row*, double> total_us;  // With which each row has competed.
  std::set<const Row*> named;
  std::set<const Row*> by_single_times;  // Those that have competed with theirs, although they have another.
};

template <class Number>
Json number_or_null(std::optional<Number> number) {
  return number ? Json(*number) : Json();
}

// A row is named by its place among the rows of all files, of which `rows_before` precede this file's.
Json contests_of(const Rows& rows, std::ptrdiff_t rows_before, Verdicts& verdicts) {
  const auto place = [&](const Row* row) {
    verdicts.named.insert(row);
    return rows_before + (row - rows.data());
  };
  const auto places = [&](const std::vector<const Row*>& list) { return Json(each_of(list, place)); };
  constexpr std::size_t leaders = 10;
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
    json["leaders"] = json["importance"] = Json::array();
    for (const std::size_t at : leading_places(contest, leaders))
      json["leaders"].push_back({{"row", place(contest.ranks[at].row)},
                                 {"place", at + 1},
                                 {"cost", contest.ranks[at].cost},
                                 {"measured", contest.ranks[at].measured}});
    for (const auto& [column, factor, best, worst] : importance_of_axes(contest, axes))
      json["importance"].push_back(
          {{"column", column}, {"factor", factor}, {"best", printable(best)}, {"worst", printable(worst)}});
    for (const Standing& standing : contest.standings) {
      json["standings"].push_back({{"row", place(standing.row)}, {"ties", places(standing.ties)}});
      if (contest.by == By::total) verdicts.totals.emplace(standing.row, standing);
    }
    for (const Rank& each : contest.ranks) {
      if (contest.by == By::total) verdicts.total_us.emplace(each.row, each.cost);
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
  if (row.is_searched()) {
    const By by = row.searched_by();
    const auto competed = verdicts.total_us.find(&stored);
    const std::optional<double> cost = by == By::total && competed != verdicts.total_us.end()
                                           ? competed->second
                                           : row.cost(row.ranked_by(by));
    cells.insert({{"search_by", name_of(by)}, {"search_cost", cost ? fmt::to_string(*cost) : ""}});
  }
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

// The curves of all files share their axes, so a file without the others' kind of time brings them all to
// single times. Within a file, a row that is apart is drawn as it is.
void put_on_one_footing(std::vector<ResultsFile>& files, const Notice& notice) {
  const auto kinds_of = [](const ResultsFile& file) {
    std::set<TimeKind> kinds;
    for (const Row& row : file.rows) {
      if (row.on_gpu() && is_timed(row.status())) kinds.insert(row.time_kind());
    }
    return kinds;
  };
  std::set<TimeKind> usual;
  for (const ResultsFile& file : files) {
    std::set<TimeKind> kinds = kinds_of(file);
    if (kinds.size() > 1) kinds.erase(TimeKind::single);
    usual.merge(kinds);
  }
  for (ResultsFile& file : files) {
    const std::set<TimeKind> kinds = kinds_of(file);
    if (usual.size() > 1 && std::ranges::any_of(kinds, [](auto kind) { return kind != TimeKind::single; })) {
      file.rows = each_of(file.rows, with_single_time);
      file.warnings.emplace_back("its single times are shown, since not all rows have the same other kind");
    } else if (kinds.size() > 1) {
      file.warnings.emplace_back(
          "some rows have only a single time, which is some microseconds longer than a steady one; where "
          "such a row may win or is the baseline, its rivals are shown with their single times too");
    } else {
      continue;
    }
    notice("warning: {}: {}", file.name, file.warnings.back());
  }
}

// Debian's packages serve only its own Python, which is often not the first on PATH.
Strings pythons() {
  Strings all{chosen_python()};
  if (environment_variable("WARPSWEEP_PYTHON").empty()) all.emplace_back("/usr/bin/python3");
  return all;
}

void draw(const fs::path& folder, const std::string& figures) {
  for (const std::string& python : pythons()) {
    std::optional<Process> process;
    try {
      // Jupyter names a backend of its own, which another Python lacks.
      process.emplace(Command{.words = {python, "-B", python_package(), "report", folder, figures},
                              .environment = {{"MPLBACKEND", "agg"}}});
    } catch (const MachineError&) {
      continue;
    }
    std::optional<ProcessExit> ending;
    while (!(ending = process->wait_for(std::chrono::milliseconds(20)))) throw_if_stopped();
    if (ending->succeeded()) return;
    if (ending->status != unsuitable_python)
      throw MachineError("the report was not made: {} {}", python, ending->text());
  }
  throw MachineError(
      "a report needs Python 3.10 or later with pandas, Matplotlib 3.6 and Jinja2, and {0} has not all of "
      "them. Do one of:\n"
      "  sudo apt-get install python3-pandas python3-matplotlib python3-jinja2\n"
      "  {0} -m pip install pandas matplotlib jinja2\n"
      "  export WARPSWEEP_PYTHON=/path/to/a/python/that/has/them",
      pythons()[0]);
}

// So that `-o` with a word forgotten after it cannot destroy a results file.
void require_a_page(const fs::path& output) {
  if (!fs::exists(output) || (fs::is_regular_file(output) && fs::is_empty(output))) return;
  if (!fs::is_regular_file(output) || lower(read_file(output, 14)) != "<!doctype html")
    throw InputError("{} is not an HTML page, and is left alone; choose another output with -o",
                     output.string());
}

}  // namespace

void write_study(const std::vector<ResultsFile>& files, const fs::path& folder) {
  Json study{
      {"version", WARPSWEEP_VERSION}, {"tie_margins", tie_margins()}, {"assumed_spread", assumed_spread}};
  for (const Column& column : result_table) {
    if (column.type == CellType::integer || column.type == CellType::real)
      study["numbers"].push_back(column.name);
  }
  Strings columns = results_columns(identity_columns(files));
  add_missing(columns, {"mode", "timed", "assumed", "binding", "telling_rate", "ranked_by", "configuration"});
  for (const char* column : {"binding_pct", "overlapped_us", "ranked_us", "search_cost"})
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
    Verdicts verdicts;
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
  replace_file(folder / "study.json", study.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void write_report(const Strings& names, const fs::path& page, const std::string& figures,
                  const Notice& notice) {
  require_a_page(page);
  std::vector<ResultsFile> files = read_results(names, notice);
  put_on_one_footing(files, notice);
  make_folders(page.parent_path());
  make_folders(figures);

  const DeferStop until_the_folder_is_removed;
  const TemporaryFolder folder;
  write_study(std::exchange(files, {}), folder.path());  // Python needs their memory.
  draw(folder.path(), figures);
  replace_file(page, read_file(folder.path() / "page.html"));
}

}  // namespace warpsweep
