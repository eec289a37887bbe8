#include "report/report.hpp"

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/sweep_options.hpp"
#include "results/output.hpp"

namespace warpsweep {

ExitStatus report_command(const Strings& words) {
  std::string output, figures;
  Options options("warpsweep report RESULTS.csv|SWEEP.yaml... [-o REPORT.html] [--figures DIR]",
                  "Writes one offline page of findings, plots and tables. Several files are overlaid.\n"
                  "A sweep file stands for the results file that `run` writes by default.");
  options.value("output,o", "REPORT.html", output,
                "the page (default: beside the first file, with its name)");
  options.value("figures", "DIR", figures, "also write each figure there, as PNG and PDF");
  const Strings names = results_files(options.parse(words, 1, SIZE_MAX));

  const fs::path page = output.empty() ? companion(names[0], ".html") : fs::path(output);
  write_report(names, page, figures, say);
  say("wrote " + page.string());
  return ExitStatus::fine;
}

}  // namespace warpsweep
