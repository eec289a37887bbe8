// Each command takes the words after its name.
#pragma once

#include "model/error.hpp"
#include "model/text.hpp"

namespace warpsweep {

struct Subcommand {
  std::string name;
  const char* job;  // Null for one that the help leaves out.
  ExitStatus (*run)(const Strings& words);
};

// warpsweep or warpsweep-slurm.
struct Program {
  std::string name, job;
  std::vector<Subcommand> commands;

  std::vector<Subcommand> shown_commands() const {
    return those_of(commands, [](const Subcommand& each) { return each.job != nullptr; });
  }
};

// Prints what may stand for the last of the words, which is being typed. The shells' scripts ask for this.
void offer_completions(const Program& program, const Strings& words);

ExitStatus run_command(const Strings& words);
ExitStatus plan_command(const Strings& words);
ExitStatus plugins_command(const Strings& words);
ExitStatus devices_command(const Strings& words);
ExitStatus new_command(const Strings& words);
ExitStatus record_command(const Strings& words);
ExitStatus check_command(const Strings& words);
ExitStatus merge_command(const Strings& words);
ExitStatus best_command(const Strings& words);
ExitStatus compare_command(const Strings& words);
ExitStatus diff_command(const Strings& words);
ExitStatus explain_command(const Strings& words);
ExitStatus replay_command(const Strings& words);
ExitStatus report_command(const Strings& words);
ExitStatus completion_command(const Strings& words);

// The commands of warpsweep-slurm.
ExitStatus submit_command(const Strings& words);
ExitStatus status_command(const Strings& words);
ExitStatus cancel_command(const Strings& words);
// What its jobs run. Each takes the output and the submission's name.
ExitStatus task_job(const Strings& words);
ExitStatus merge_job(const Strings& words);

}  // namespace warpsweep
