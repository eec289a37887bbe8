#include "cli/submit_options.hpp"

#include <algorithm>

#include "batch/requests.hpp"

namespace warpsweep {
namespace {

std::size_t count_in(const std::string& typed, const char* option) {
  const auto count = parse<std::size_t>(trim(typed));
  if (!count || *count == 0)
    throw InputError("give {} a number of tasks, from 1; not {}", option, quote(typed));
  return *count;
}

}  // namespace

std::optional<SubmitOptions> read_submit_options(const Strings& words) {
  SubmitOptions submit;
  std::optional<std::string> shards;
  std::optional<std::string> at_once;
  Options options(
      "warpsweep-slurm submit SWEEP.yaml --shards N [-o OUT.csv] [OPTIONS] [-- SBATCH OPTIONS]",
      "Queues an array that measures the points without a row, and a job that merges its results.");
  options.value("shards", "N", shards, "the number of tasks");
  options.value("at-once", "N", at_once, "let no more than N tasks run at a time");
  options.value("setup", "FILE", submit.setup, "source this in each task, as for `module load`");
  options.flag("wait", submit.wait, "wait for the end, and exit as `warpsweep run` would");
  options.flag("dry-run", submit.dry_run, "print the sbatch commands; queue and write nothing");
  submit.declare(options);
  const auto dashes = std::ranges::find(words, "--");
  const auto files = options.parse({words.begin(), dashes}, 1, 1);
  if (!files) return std::nullopt;

  if (!shards) throw InputError("say how many tasks to use, as in --shards 8");
  if (lower(submit.sweep.device) == "auto")
    throw InputError(
        "--device auto would look at this node, and not at the tasks'; leave it out, or give cpu");
  submit.file = files->front();
  submit.shards = count_in(*shards, "--shards");
  if (at_once) submit.at_once = count_in(*at_once, "--at-once");
  if (submit.setup) read_file(*submit.setup);
  if (dashes != words.end()) submit.sbatch = {dashes + 1, words.end()};
  check_sbatch_options(submit.sbatch);
  submit.command = {"warpsweep-slurm", "submit"};
  submit.command.insert(submit.command.end(), words.begin(), words.end());
  return submit;
}

}  // namespace warpsweep
