#include "report/report.hpp"

#include "analysis/footing.hpp"
#include "python/interpreter.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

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
      "a report needs Python 3.10 or later with pandas, Matplotlib 3.6, Plotly 5.4 and Jinja2, and {0} "
      "lacks some of them. Do one of:\n"
      "  sudo apt-get install python3-pandas python3-matplotlib python3-plotly python3-jinja2\n"
      "  {0} -m pip install pandas matplotlib plotly jinja2\n"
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

void write_report(const Strings& names, const fs::path& page, const std::string& figures,
                  const Notice& notice) {
  require_a_page(page);
  std::vector<ResultsFile> files = read_results(names, notice);
  make_folders(page.parent_path());
  make_folders(figures);

  const DeferStop until_the_folder_is_removed;
  const TemporaryFolder folder;
  if (files.size() == 2) write_changes(files, folder.path());  // It needs the times as they are stored.
  put_on_one_footing(files, notice);
  write_study(std::exchange(files, {}), folder.path());  // Python needs their memory.
  draw(folder.path(), figures);
  replace_file(page, read_file(folder.path() / "page.html"));
}

}  // namespace warpsweep
