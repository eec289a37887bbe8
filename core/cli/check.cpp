#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/untimed.hpp"

namespace warpsweep {
namespace {

std::string sweep_of_all_variants(const std::string& typed, Session& session) {
  PluginSource source;
  source.path = session.find(typed, "");
  std::string path;
  for (const char c : source.path.string()) path.append(c == '\'' ? 2 : 1, c);
  return fmt::format("plugin: '{}'\naxes: {{variant: [{}]}}", path,
                     join(names_of(session.describe(source).variants)));
}

// A length may be the side of a matrix, or an exponent.
void drop_large_problems(Plan& plan) {
  constexpr double max_bytes = 256 << 20;
  const std::size_t dropped = std::erase_if(
      plan.entries, [&](const Plan::Entry& entry) { return plan.problems[entry.problem].bytes > max_bytes; });
  if (dropped != 0)
    say(fmt::format("leaving out {} of over 256 MiB; `run` checks any size", counted(dropped, "point")));
}

}  // namespace

ExitStatus check_command(const Strings& words) {
  SweepOptions sweep;
  sweep.device = "auto";
  Options options(
      "warpsweep check PLUGIN|SWEEP.yaml [OPTIONS]",
      "Tries every variant on awkward sizes and blocks in all memory modes, and times nothing.\n"
      "A sweep file gives the variants, parameters, defines and rules. The default device is auto.");
  sweep.declare(options);
  const auto names = options.parse(words, 1, 1);
  if (!names) return ExitStatus::fine;

  Session session(sweep);
  const std::string& typed = names->front();
  const bool is_sweep = contains({".yaml", ".yml"}, lower(fs::path(typed).extension().string()));
  const fs::path file = is_sweep ? typed : "warpsweep check";
  const std::string text = is_sweep ? read_sweep_text(file) : sweep_of_all_variants(typed, session);
  Plan plan = session.plan(file, text, true).plan;
  drop_large_problems(plan);
  if (plan.size() == 0)
    throw InputError("each problem of {} is over 256 MiB; give smaller values with --set", typed);
  return launch_untimed(plan, session, Purpose::check);
}

}  // namespace warpsweep
