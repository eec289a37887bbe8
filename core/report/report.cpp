#include "report/report.hpp"

#include "report/study.hpp"
#include "system/host.hpp"
#include "system/process.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

constexpr int libraries_missing = 4;  // The package's exit status.

// Debian's packages serve only its own Python, which is often not the first on PATH.
Strings pythons() {
  const std::string chosen = environment_variable("WARPSWEEP_PYTHON");
  return chosen.empty() ? Strings{"python3", "/usr/bin/python3"} : Strings{chosen};
}

void draw(const fs::path& folder, const std::string& figures) {
  for (const std::string& python : pythons()) {
    std::optional<Process> process;
    try {
      // Jupyter names a backend of its own, which another Python lacks.
      process.emplace(
          Command{.words = {python, "-B", installation() / "share/warpsweep/report", folder, figures},
                  .environment = {{"MPLBACKEND", "agg"}}});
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
  write_study(std::move(files), folder.path());
  draw(folder.path(), figures);
  replace_file(page, read_file(folder.path() / "page.html"));
}

}  // namespace warpsweep
