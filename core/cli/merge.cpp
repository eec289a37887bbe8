#include "run/merge.hpp"

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/sweep_options.hpp"

namespace warpsweep {

ExitStatus merge_command(const Strings& words) {
  SweepOptions sweep;
  std::string output, sweep_file;
  Options options("warpsweep merge PART.csv... -o OUT.csv [--sweep SWEEP.yaml [OPTIONS]]",
                  "Joins shards into one file, in plan order, with one row for each point and device model.");
  options.value("output,o", "OUT.csv", output, "the joined file");
  options.value("sweep", "SWEEP.yaml", sweep_file,
                "list the points of this sweep that no part has; also pass the --set, --device and "
                "--plugin-path that the shards ran with");
  declare_sweep_options(options, sweep);
  const Strings files = options.parse(words, 1, SIZE_MAX);
  if (output.empty()) throw InputError("name the joined file with -o OUT.csv");
  if (sweep_file.empty() && (!sweep.sets.empty() || !sweep.device.empty() || !sweep.plugin_paths.empty()))
    throw InputError("--set, --device and --plugin-path go with --sweep");

  Session session(sweep, say, relay);
  if (sweep_file.empty()) return merge_files(files, output, nullptr, session);
  const Plan plan = session.plan(sweep_file, read_sweep_text(sweep_file)).plan;
  return merge_files(files, output, &plan, session);
}

}  // namespace warpsweep
