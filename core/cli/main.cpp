#include <array>
#include <cstdio>
#include <cstring>
#include <new>
#include <system_error>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

struct Subcommand {
  std::string name;
  const char* job;
  ExitStatus (*run)(const Names& words);
};

const std::array subcommands{
    Subcommand{"run", "measure every point of a sweep file", run_command},
    Subcommand{"plan", "validate a sweep file and show its points", plan_command},
    Subcommand{"plugins", "list the plugins, or show one", plugins_command},
    Subcommand{"devices", "list the GPUs, and measure their ceilings", devices_command},
    Subcommand{"new", "write a working plugin to start from", new_command},
    Subcommand{"check", "try a plugin on awkward sizes, blocks and memory modes", check_command},
};

std::string usage() {
  std::string text = "usage: warpsweep COMMAND [OPTIONS]\n\nRuns checked, timed sweeps of GPU kernels.\n\n";
  for (const Subcommand& each : subcommands) text += fmt::format("  {:<9} {}\n", each.name, each.job);
  return text + "\n`warpsweep COMMAND --help` shows a command's options.\n";
}

ExitStatus dispatch(const Names& words) {
  if (words.empty()) {
    say(trim(usage()));
    return ExitStatus::bad_input;
  }
  if (words[0] == "--version") {
    print("warpsweep " WARPSWEEP_VERSION "\n");
  } else if (contains({"--help", "-h", "help"}, words[0])) {
    if (words.size() > 1 && !words[1].starts_with('-') && words[1] != "help")
      return dispatch({words[1], "--help"});
    print(usage());
  } else if (const auto index = find_name(names_of(subcommands), words[0])) {
    return subcommands.at(*index).run({words.begin() + 1, words.end()});
  } else {
    throw InputError("unknown command {}; {}", quote(words[0]), suggest(names_of(subcommands), words[0]));
  }
  return ExitStatus::fine;
}

int report(ExitStatus status, std::string_view message) {
  say(fmt::format("warpsweep: {}", message));
  return static_cast<int>(status);
}

int run(const Names& words) {
  try {
    const ExitStatus status = dispatch(words);
    throw_if_stopped();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw MachineError("cannot write the output: {}", last_error());
    return static_cast<int>(status);
  } catch (const Stopped& stopped) {
    say(fmt::format("warpsweep: stopped ({}); finished rows are kept, and running again resumes",
                    strsignal(stopped.signal)));
    return 128 + stopped.signal;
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

int main(int count,
         char** words) {  // NOLINT(bugprone-exception-escape): any other is a bug, and should abort.
  warpsweep::handle_stop_signals();
  return warpsweep::run({words + 1, words + count});
}
