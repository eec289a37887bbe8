#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <new>
#include <system_error>

#include "cli/console.hpp"
#include "cli/help.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

// Runs the subcommand that the first word names, or shows the program's help or version.
ExitStatus dispatch(const Program& program, const Strings& words) {
  if (words.empty()) {
    say(trim(help_page(program, STDERR_FILENO)));
    return ExitStatus::bad_input;
  }
  if (words[0] == "--version") {
    print("warpsweep " WARPSWEEP_VERSION "\n");
  } else if (contains({"--help", "-h", "help"}, words[0])) {
    if (words.size() > 1 && !words[1].starts_with('-') && words[1] != "help")
      return dispatch(program, {words[1], "--help"});
    print_verbatim(help_page(program, STDOUT_FILENO));
  } else if (words[0] == "complete") {
    offer_completions(program, {words.begin() + 1, words.end()});
  } else if (const auto index = find_name(names_of(program.commands), words[0])) {
    try {
      return program.commands[*index].run({words.begin() + 1, words.end()});
    } catch (const Usage& usage) {
      print_verbatim(help_page(usage, STDOUT_FILENO));
    }
  } else {
    throw InputError("unknown command {}; {}", quote(words[0]),
                     suggest(names_of(program.shown_commands()), words[0]));
  }
  return ExitStatus::fine;
}

ExitStatus slurm_command(const Strings& words) {
  const std::vector commands{
      Subcommand{"submit", "queue the points of a sweep that have no row yet", submit_command},
      Subcommand{"status", "show the points done, failed and left, and each task", status_command},
      Subcommand{"cancel", "cancel the jobs, and keep their rows", cancel_command},
      Subcommand{"task", nullptr, task_job},
      Subcommand{"merge", nullptr, merge_job},
  };
  return dispatch(
      {"warpsweep-slurm", "Spreads a sweep over a Slurm cluster, into one results file.", commands}, words);
}

const std::vector subcommands{
    Subcommand{"run", "measure every point of a sweep file", run_command},
    Subcommand{"plan", "validate a sweep file and show its points", plan_command},
    Subcommand{"plugins", "list the plugins, or show one", plugins_command},
    Subcommand{"devices", "list the GPUs, and measure their ceilings", devices_command},
    Subcommand{"new", "write a working plugin to start from", new_command},
    Subcommand{"record", "list an application's kernels, or save one launch as a sweep", record_command},
    Subcommand{"check", "try a plugin on awkward sizes, blocks and memory modes", check_command},
    Subcommand{"merge", "join the results of shards", merge_command},
    Subcommand{"best", "show the winner for each problem, and its ties", best_command},
    Subcommand{"compare", "tell what has become slower, faster or broken", compare_command},
    Subcommand{"diff", "tell whether an edit is faster, and gives the same answer", diff_command},
    Subcommand{"explain", "say what limits a winner, and why a rival is slower", explain_command},
    Subcommand{"report", "write a page of findings and plots", report_command},
    Subcommand{"replay", "try the search on recorded times, to choose a budget", replay_command},
    Subcommand{"completion", "print the script that completes commands in bash or zsh", completion_command},
    Subcommand{"slurm", nullptr, slurm_command},
};

int report(ExitStatus status, std::string_view message) {
  say("warpsweep: {}", message);
  return static_cast<int>(status);
}

// A closed standard descriptor would go to the next file that is opened, and messages into that file. They
// are opened for reading, so that printing to them still fails.
void occupy_standard_descriptors() {
  int descriptor = 0;
  while ((descriptor = open("/dev/null", O_RDONLY)) >= 0 && descriptor <= STDERR_FILENO) continue;
  if (descriptor >= 0) close(descriptor);
}

int run(const Strings& words) {
  try {
    const ExitStatus status = dispatch(
        {"warpsweep", "Runs checked, timed sweeps of GPU kernels; warpsweep-slurm runs them on a cluster.",
         subcommands},
        words);
    throw_if_stopped();
    if (!flush_output()) throw MachineError("cannot write the output: {}", last_error());
    return static_cast<int>(status);
  } catch (const Stopped& stopped) {
    const bool stores_rows = contains({"run", "slurm"}, words.at(0));
    say("warpsweep: stopped ({}){}", strsignal(stopped.signal),
        stores_rows ? "; finished rows are kept, and running again resumes" : "");
    return stopped.exit_status();
  } catch (const LocatedError& error) {
    say(error.what());
    return static_cast<int>(error.status());
  } catch (const Error& error) {
    return report(error.status(), error.what());
  } catch (const fs::filesystem_error& error) {
    return report(ExitStatus::machine, fmt::format("{}: {}", error.path1().string(), error.code().message()));
  } catch (const std::bad_alloc&) {
    return report(ExitStatus::machine, "out of memory");
  }
}

}  // namespace
}  // namespace warpsweep

// NOLINTNEXTLINE(bugprone-exception-escape): any other is a bug, and should abort.
int main(int count, char** words) {
  warpsweep::occupy_standard_descriptors();
  warpsweep::handle_stop_signals();
  return warpsweep::run({words + 1, words + count});
}
