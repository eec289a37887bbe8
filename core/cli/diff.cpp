#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/sweep_options.hpp"
#include "cli/verdicts.hpp"
#include "diff/duels.hpp"
#include "diff/old_tree.hpp"
#include "syntax/keys.hpp"

namespace warpsweep {
namespace {

double seconds_in(const std::string& typed) {
  Documents documents;
  Mistakes mistakes;
  double seconds = 0;
  mistakes.attempt([&] { seconds = read_seconds(documents.parse_option("--time", typed, mistakes)); });
  mistakes.throw_if_any();
  return seconds;
}

Rows rows_of_searches(const Plan& plan, const fs::path& results) {
  if (!plan.has_search()) return {};
  if (!fs::exists(results))
    throw InputError(
        "diff takes the leaders of a search from {}, which is not there; run the sweep first, or "
        "name its results file with -o",
        results.string());
  return std::move(read_results({results}, say)[0].rows);
}

}  // namespace

ExitStatus diff_command(const Strings& words) {
  SweepOptions sweep;
  std::optional<std::string> output;
  std::string time = "30s";
  Options options("warpsweep diff SWEEP.yaml [REVISION|FOLDER] [OPTIONS]",
                  "Measures the sweep's code in turns with that of a git revision (default HEAD) or another "
                  "checkout, and checks it against the old reference.\nThe exit status is 1 if a point is "
                  "broken, changed, slower or lost.");
  Verdicts verdicts(options, "0.5%");
  options.value("time", "30s", time, "take no more samples after this long, even if a verdict is unclear");
  options.value("output,o", "OUT.csv", output,
                "the results file with a search's leaders, which is only read (default as for `run`)");
  declare_sweep_options(options, sweep);
  const Strings names = options.parse(words, 1, 2);

  const CompareOptions rule = verdicts.rule();
  const double seconds = seconds_in(time);
  const RunRecord record = record_of(names[0], {}, {});
  const OldTree old(names[0], names.size() == 2 ? names[1] : "HEAD");
  Session session(sweep, say, relay);
  const Plan new_plan = session.plan(names[0], record.sweep_text).plan;
  const Plan old_plan = old.plan(session, new_plan, record.sweep_text);
  const Pairing pairing(old_plan, new_plan, rows_of_searches(new_plan, output_of(output, record)),
                        session.builds);
  Duels duels(pairing, session, rule);
  duels.fight(seconds);
  return verdicts.show(duels.comparison(old.name()), By::kernel, identity_columns(duels.columns()), false);
}

}  // namespace warpsweep
