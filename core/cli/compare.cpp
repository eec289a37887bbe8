#include "cli/answers.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/sweep_options.hpp"
#include "cli/verdicts.hpp"
#include "results/join.hpp"

namespace warpsweep {

ExitStatus compare_command(const Strings& words) {
  std::optional<std::string> by_name;
  Options options("warpsweep compare OLD.csv NEW.csv|SWEEP.yaml [OPTIONS]",
                  "Gives a verdict to each point, or to each winner of a search.\nThe exit status is 1 if "
                  "one is broken, changed, slower or lost.");
  options.value(
      "by", "kernel|total|energy", by_name,
      "what to compare (default kernel, or energy if NEW.csv comes from a search that minimized energy)");
  Verdicts verdicts(options, "2%");
  const Strings names = options.parse(words, 2, 2);

  const std::optional<By> by = parse_by(by_name);
  CompareOptions rule = verdicts.rule();
  const std::vector<ResultsFile> files = read_results(results_files(names), say);
  rule.by = by.value_or(usual_comparison(files));
  return verdicts.show(compare_results(files, rule), rule.by, identity_columns(files),
                       mixed_gpus(files[0].rows) || mixed_gpus(files[1].rows));
}

}  // namespace warpsweep
