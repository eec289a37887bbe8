// Reads and judges the rows here, and leaves only the drawing to the Python package in scripts/report.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/axes.hpp"
#include "analysis/best.hpp"
#include "cli/answers.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "results/metadata.hpp"
#include "results/output.hpp"
#include "system/host.hpp"
#include "system/process.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

using Json = nlohmann::json;

constexpr int libraries_missing = 4;  // The package's exit status.

Json number_or_null(std::optional<double> number) { return number ? Json(*number) : Json(); }

// Rows are named by their places among those of all files.
Json contests_of(const Rows& rows, std::ptrdiff_t rows_before) {
  Json all = Json::array();
  for (const Contest& contest : find_best(rows)) {
    std::vector<std::ptrdiff_t> ties;
    for (const Row* tie : contest.ties) ties.push_back(rows_before + (tie - rows.data()));
    all.push_back({{"by", name_of(contest.by)},
                   {"winner", rows_before + (contest.winner - rows.data())},
                   {"ties", ties},
                   {"over_baseline", number_or_null(contest.over_baseline)},
                   {"over_cpu", number_or_null(contest.over_cpu)}});
  }
  return all;
}

// Writes rows.csv and study.json.
void write_study(std::vector<ResultsFile> files, const fs::path& folder) {
  Json study{
      {"version", WARPSWEEP_VERSION}, {"tie_us", tie_microseconds}, {"assumed_spread", assumed_spread}};
  Rows rows;
  for (ResultsFile& file : files) {
    study["files"].push_back({{"name", printable(file.name)},
                              {"rows", file.rows.size()},
                              {"warnings", file.warnings},
                              {"runs", Json::parse(recorded_runs(file.name))},
                              {"contests", contests_of(file.rows, std::ssize(rows))}});
    std::ranges::move(file.rows, std::back_inserter(rows));
  }
  const Axes axes(rows);
  for (const Row& row : rows) {
    Json& tuning = study["tuning"][printable(row["plugin"])];
    if (tuning.is_null()) tuning = axes.tuning(row["plugin"]);
  }
  write_table(folder / "rows.csv", Header(results_columns(identity_columns(files))), rows);
  replace_file(folder / "study.json", study.dump(-1, ' ', false, Json::error_handler_t::replace));
}

// Debian's packages serve only its own Python, which is often not the first on PATH.
Strings pythons() {
  const std::string chosen = environment_variable("WARPSWEEP_PYTHON");
  return chosen.empty() ? Strings{"python3", "/usr/bin/python3"} : Strings{chosen};
}

void draw(const fs::path& folder, const std::string& figures) {
  for (const std::string& python : pythons()) {
    std::optional<Process> process;
    try {
      process.emplace(Command{{python, "-B", installation() / "share/warpsweep/report", folder, figures}});
    } catch (const MachineError&) {
      continue;
    }
    std::optional<ProcessExit> ending;
    while (!(ending = process->wait_for(std::chrono::milliseconds(20)))) throw_if_stopped();
    if (ending->succeeded()) return;
    if (ending->status != libraries_missing)
      throw MachineError("the report was not made: {} {}", python, ending->text());
  }
  throw MachineError(
      "a report needs Python 3.10 or later with pandas, Matplotlib 3.6 and Jinja2, and {} has not all of "
      "them. Do one of:\n"
      "  sudo apt-get install python3-pandas python3-matplotlib python3-jinja2\n"
      "  python3 -m pip install pandas matplotlib jinja2\n"
      "  export WARPSWEEP_PYTHON=/path/to/a/python/that/has/them",
      pythons()[0]);
}

// So that `-o` with a word forgotten after it cannot destroy a results file.
void require_a_page(const fs::path& output) {
  if (!fs::exists(output) || (fs::is_regular_file(output) && fs::is_empty(output))) return;
  if (!fs::is_regular_file(output) || lower(read_file(output, 14)) != "<!doctype html")
    throw InputError("{} is no HTML page, and is left alone; choose another output with -o", output.string());
}

}  // namespace

ExitStatus report_command(const Strings& words) {
  std::string output;
  std::string figures;
  Options options("warpsweep report RESULTS.csv... [-o REPORT.html] [--figures DIR]",
                  "Writes one offline page of findings, plots and tables. Several files are overlaid.");
  options.value("output,o", "REPORT.html", output,
                "the page (default: beside the first file, with its name)");
  options.value("figures", "DIR", figures, "also write each figure there, as PNG and PDF");
  const auto names = options.parse(words, 1, SIZE_MAX);
  if (!names) return ExitStatus::fine;

  const fs::path page = output.empty() ? companion(names->front(), ".html") : fs::path(output);
  require_a_page(page);
  std::vector<ResultsFile> files = read_results(*names);
  make_folders(page.parent_path());
  make_folders(figures);

  const DeferStop until_the_folder_is_removed;
  const TemporaryFolder folder;
  write_study(std::move(files), folder.path());
  draw(folder.path(), figures);
  replace_file(page, read_file(folder.path() / "page.html"));
  say("wrote " + page.string());
  return ExitStatus::fine;
}

}  // namespace warpsweep
