#include "cli/run_flags.hpp"

namespace warpsweep {

void RunFlags::declare(Options& options) {
  options.value("output,o", "OUT.csv", output, "the results file (default results/<sweep's stem>.csv)");
  sweep.declare(options);
  options.flag("fresh", fresh, "start empty; the old file goes to OUT.history");
  options.flag("retry-failed", retry_failed, "measure again the points whose rows have no time");
  options.flag("fail-fast", fail_fast, "stop at the first wrong, failed or timed-out point");
  options.flag("quiet,q", quiet, "show only trouble");
  options.value("save-buffers", "DIR", save_buffers,
                "write each point's inputs and outputs as DIR/<point>/<buffer>.npy");
}

fs::path RunFlags::output_for(const fs::path& sweep_file, const std::optional<Shard>& shard) const {
  if (output && output->empty()) throw InputError("-o is given an empty name");
  if (output) return *output;
  const std::string part = shard ? fmt::format(".shard-{}-of-{}", shard->index, shard->count) : "";
  return "results" / sweep_file.stem() += part + ".csv";
}

}  // namespace warpsweep
