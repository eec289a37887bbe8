#include "cli/dispatch.hpp"

#include "cli/console.hpp"

namespace warpsweep {

ExitStatus dispatch(std::string_view program, std::string_view job, std::span<const Subcommand> subcommands,
                    const Strings& words) {
  Strings shown;
  std::string usage = fmt::format("usage: {} COMMAND [OPTIONS]\n\n{}\n\n", program, job);
  for (const Subcommand& each : subcommands) {
    if (each.job != nullptr) usage += fmt::format("  {:<9} {}\n", shown.emplace_back(each.name), each.job);
  }
  usage += fmt::format("\n`{} COMMAND --help` shows a command's options.\n", program);

  if (words.empty()) {
    say(trim(usage));
    return ExitStatus::bad_input;
  }
  if (words[0] == "--version") {
    print("warpsweep " WARPSWEEP_VERSION "\n");
  } else if (contains({"--help", "-h", "help"}, words[0])) {
    if (words.size() > 1 && !words[1].starts_with('-') && words[1] != "help")
      return dispatch(program, job, subcommands, {words[1], "--help"});
    print(usage);
  } else if (const auto index = find_name(names_of(subcommands), words[0])) {
    return subcommands[*index].run({words.begin() + 1, words.end()});
  } else {
    throw InputError("unknown command {}; {}", quote(words[0]), suggest(shown, words[0]));
  }
  return ExitStatus::fine;
}

}  // namespace warpsweep
